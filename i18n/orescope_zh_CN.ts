<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<TS version="2.1" language="zh_CN" sourcelanguage="en">
    <extra-note>Model-translated. No Chinese-speaking geologist has checked it.</extra-note>
    <context>
        <name>Orescope</name>
        <message>
            <source>Blasting</source>
            <translation>爆破</translation>
        </message>
        <message>
            <source>Design a blast</source>
            <translation>设计爆破</translation>
        </message>
        <message>
            <source>Finds the cheapest burden, spacing and charge that meet a target x50, P80 or share of oversize, with the chance that you choose.</source>
            <translation>按您选定的概率，找出能达到目标 x50、P80 或大块率的最经济的抵抗线、孔距和装药量。</translation>
        </message>
        <message>
            <source>Give the blasts as you would plan them now, as for Predict fragmentation, and one target. The rock, the bench, the hole diameter and the explosive stay as planned. Each hole is charged from its toe up to its stemming, so every design can be loaded. Give your own costs, in any currency.</source>
            <translation>请像“预测爆破块度”那样给出目前计划的爆破，并给出一个目标。岩石、台阶、孔径和炸药保持不变。每个孔从孔底装药至填塞段，因此每个设计都能装得下。请给出您自己的成本，币种不限。</translation>
        </message>
        <message>
            <source>Only patterns that are like the past blasts are tried. If none meets the target, 'no_design' is set, and 'design_note' gives the best chance that was found. With no model and no past blasts, Kuz-Ram's range is wide, so the design is cautious and costly.</source>
            <translation>只尝试与以往爆破相似的孔网。如果都达不到目标，则设置 'no_design'，并在 'design_note' 中给出找到的最高概率。没有模型和以往爆破时，Kuz-Ram 的区间很宽，因此设计偏保守，成本偏高。</translation>
        </message>
        <message>
            <source>The search knows nothing of flyrock, vibration, timing or wall damage. Have a blasting engineer check each design, and confirm it with a trial blast.</source>
            <translation>搜索不考虑飞石、振动、延时或边坡损伤。请让爆破工程师检查每个设计，并通过试爆加以确认。</translation>
        </message>
        <message>
            <source>Planned blasts</source>
            <translation>计划爆破</translation>
        </message>
        <message>
            <source>Blast model (Kuz-Ram, if not set)</source>
            <translation>爆破模型（不设置则用 Kuz-Ram）</translation>
        </message>
        <message>
            <source>A few past blasts, to calibrate Kuz-Ram</source>
            <translation>少量以往爆破，用于标定 Kuz-Ram</translation>
        </message>
        <message>
            <source>Target x50, m</source>
            <translation>目标 x50，m</translation>
        </message>
        <message>
            <source>Or target P80, m</source>
            <translation>或目标 P80，m</translation>
        </message>
        <message>
            <source>Or the most oversize, %</source>
            <translation>或最高大块率，%</translation>
        </message>
        <message>
            <source>Size above which rock is oversize, m</source>
            <translation>大块的尺寸下限（米）</translation>
        </message>
        <message>
            <source>Chance of meeting the target, %</source>
            <translation>达到目标的概率，%</translation>
        </message>
        <message>
            <source>Cost of a metre drilled</source>
            <translation>每米钻孔成本</translation>
        </message>
        <message>
            <source>Cost of a kg of explosive</source>
            <translation>每千克炸药成本</translation>
        </message>
        <message>
            <source>Cost of priming one hole</source>
            <translation>每孔起爆器材成本</translation>
        </message>
        <message>
            <source>Rock factor for Kuz-Ram (from the table, or 7, if not set)</source>
            <translation>Kuz-Ram 的岩石系数（不设置则取自表格，或取 7）</translation>
        </message>
        <message>
            <source>Explosive's strength for Kuz-Ram (ANFO is 100)</source>
            <translation>Kuz-Ram 的炸药威力（铵油炸药为 100）</translation>
        </message>
        <message>
            <source>Explosive's density, t/m3</source>
            <translation>炸药密度，t/m3</translation>
        </message>
        <message>
            <source>Uniformity n (from the pattern, if not set)</source>
            <translation>均匀性指数 n（不设置则由孔网求得）</translation>
        </message>
        <message>
            <source>Size curve</source>
            <translation>块度曲线</translation>
        </message>
        <message>
            <source>Site, mine or pit (recognised, if not set)</source>
            <translation>场地、矿山或采坑（未设置则自动识别）</translation>
        </message>
        <message>
            <source>Read columns as, for example: x50 = cm; V = burden ft</source>
            <translation>列的读取方式，例如：x50 = cm; V = burden ft</translation>
        </message>
        <message>
            <source>Rock density, t/m3, for a powder factor per tonne</source>
            <translation>岩石密度（t/m3），用于按吨计的炸药单耗</translation>
        </message>
        <message>
            <source>Encoding of text tables, such as cp1250 (guessed, if not set)</source>
            <translation>文本表格的编码，如 cp1250（未设置则自动推测）</translation>
        </message>
        <message>
            <source>Blast designs</source>
            <translation>爆破设计</translation>
        </message>
        <message>
            <source>Report</source>
            <translation>报告</translation>
        </message>
        <message>
            <source>Number of blasts with a design</source>
            <translation>有设计方案的爆破数</translation>
        </message>
        <message>
            <source>Number of blasts with none</source>
            <translation>无设计方案的爆破数</translation>
        </message>
        <message>
            <source>Predict fragmentation</source>
            <translation>预测爆破块度</translation>
        </message>
        <message>
            <source>Predicts the fragment sizes of planned blasts: x50, P80 and P20 in metres, and the percentages of oversize and fines. x50 and P80 come with a 90% range.</source>
            <translation>预测计划爆破的块度：以米计的 x50、P80 和 P20，以及大块率和粉矿率。x50 和 P80 附有 90% 区间。</translation>
        </message>
        <message>
            <source>Give a layer or table with burden, spacing, bench height, hole diameter, stemming, and the powder factor or the charge per hole. Put units in the headings. The result keeps its shapes and columns, and the report draws the size curves.</source>
            <translation>请给出含抵抗线、孔距、台阶高度、孔径、填塞长度以及炸药单耗或单孔装药量的图层或表格。请把单位写在表头中。结果保留原有的图形和各列，报告中绘有块度曲线。</translation>
        </message>
        <message>
            <source>With no model, this is a Kuz-Ram calculator, and its range is wide. A few past blasts with a measured x50 or P80 calibrate the rock factor, and narrow the range. With 15 or more, use Train a blast model, and name each blast's site as in training.</source>
            <translation>没有模型时，本工具是 Kuz-Ram 计算器，区间很宽。少量实测了 x50 或 P80 的以往爆破可标定岩石系数，并缩小区间。有 15 次或更多时，请使用“训练爆破模型”，并像训练时那样注明每次爆破的矿场。</translation>
        </message>
        <message>
            <source>'unfamiliar' marks a blast that is unlike the past ones, or whose charge cannot fit its hole, and 'reason' says why. There even the wider range may not hold. A row with a missing, zero or negative input gets no sizes.</source>
            <translation>'unfamiliar' 标出与以往不同或炮孔装不下药量的爆破，'reason' 说明原因。对这些爆破，即使较宽的区间也可能不成立。输入缺失、为零或为负的行不给出块度。</translation>
        </message>
        <message>
            <source>With a target, 'target_pf' is the least powder factor that reaches it, in your column's unit. The pattern is held as it is, and about half of such blasts will still come out coarser. To change the pattern too, and to choose the chance, use Design a blast.</source>
            <translation>给出目标后，'target_pf' 是达到目标的最低炸药单耗，单位与您的列相同。孔网保持不变，这类爆破仍约有一半会偏粗。如果还要改变孔网并选择概率，请使用“设计爆破”。</translation>
        </message>
        <message>
            <source>Target x50, m, to find the powder factor for</source>
            <translation>目标 x50（米），用于反求炸药单耗</translation>
        </message>
        <message>
            <source>Size below which rock is fines, m</source>
            <translation>粉矿的粒径上限，m</translation>
        </message>
        <message>
            <source>Predicted x50, m</source>
            <translation>预测的 x50（米）</translation>
        </message>
        <message>
            <source>Number of blasts predicted</source>
            <translation>已预测的爆破数</translation>
        </message>
        <message>
            <source>Number of them that are unfamiliar</source>
            <translation>其中超出训练范围的数量</translation>
        </message>
        <message>
            <source>Train a blast model</source>
            <translation>训练爆破模型</translation>
        </message>
        <message>
            <source>Learns the fragment size, x50 or P80, from past blasts, and tests itself on blasts and sites that it has not seen. From under 15 blasts, it learns only Kuz-Ram's rock factor.</source>
            <translation>从以往爆破中学习块度（x50 或 P80），并在未见过的爆破和矿场上自我检验。少于 15 次爆破时，只学习 Kuz-Ram 的岩石系数。</translation>
        </message>
        <message>
            <source>Give a table or layer with burden, spacing, bench height, hole diameter and stemming (or the ratios S/B, H/B, B/D and T/B), powder factor, in-situ block size, Young's modulus and the measured size. The usual names are recognised. Put units in the headings, as x50_cm or Burden (ft). A powder factor with no unit is taken as kg/m3. If you lack an input, choose the fields that you have under the advanced parameters.</source>
            <translation>请给出含抵抗线、孔距、台阶高度、孔径和填塞长度（或比值 S/B、H/B、B/D 和 T/B）、炸药单耗、原岩块度、杨氏模量和实测块度的表格或图层。常用名称可自动识别。请把单位写在表头中，如 x50_cm 或 Burden (ft)。没有单位的炸药单耗按 kg/m3 处理。如果缺少某项输入，请在高级参数中选择已有的字段。</translation>
        </message>
        <message>
            <source>Ratios do not tell how large a pattern is, and larger patterns break coarser. If the table has only ratios, give the hole diameter. If it has both x50 and P80, the model also learns the shape of your size curves.</source>
            <translation>比值不能说明孔网的大小，而孔网越大，块度越粗。如果表格只有比值，请给出孔径。如果同时有 x50 和 P80，模型还会学习块度曲线的形状。</translation>
        </message>
        <message>
            <source>The default method blends trees with a power law that starts from Kuznetsov's equation; more explosive never gives coarser rock. 'power_law' is that law alone, 'paper' is XGBoost as published, and 'kuzram' is Kuz-Ram with a calibrated rock factor.</source>
            <translation>默认方法把树模型与以 Kuznetsov 方程为起点的幂律相结合；增加炸药绝不会使块度变粗。'power_law' 只用该幂律，'paper' 是论文中的 XGBoost，'kuzram' 是岩石系数经过标定的 Kuz-Ram。</translation>
        </message>
        <message>
            <source>Name each blast's site if there are several: a model does much worse at a new site, and only then can it say by how much. It knows nothing of timing, explosive type, water or drilling accuracy, and it repeats any bias in how the sizes were measured.</source>
            <translation>如果有多个矿场，请注明每次爆破的矿场：模型在新矿场的表现差得多，只有注明后才能说出差多少。它不了解延时、炸药类型、水或钻孔精度，并会重复块度测量中的任何偏差。</translation>
        </message>
        <message>
            <source>Past blasts</source>
            <translation>历史爆破</translation>
        </message>
        <message>
            <source>Measured x50 or P80</source>
            <translation>实测 x50 或 P80</translation>
        </message>
        <message>
            <source>Input fields (recognised, if none is chosen)</source>
            <translation>输入字段（未选择则自动识别）</translation>
        </message>
        <message>
            <source>Method</source>
            <translation>方法</translation>
        </message>
        <message>
            <source>Random seed</source>
            <translation>随机种子</translation>
        </message>
        <message>
            <source>Hole diameter, mm, if the table has only ratios</source>
            <translation>孔径，mm（表格只有比值时）</translation>
        </message>
        <message>
            <source>Blast model</source>
            <translation>爆破模型</translation>
        </message>
        <message>
            <source>R2 on held-out blasts</source>
            <translation>留出爆破上的 R2</translation>
        </message>
        <message>
            <source>RMSE on held-out blasts, m</source>
            <translation>留出爆破上的均方根误差（米）</translation>
        </message>
        <message>
            <source>MAE on held-out blasts, m</source>
            <translation>留出爆破上的平均绝对误差（米）</translation>
        </message>
        <message>
            <source>Share of held-out blasts within the 90% range</source>
            <translation>落在 90% 区间内的留出爆破比例</translation>
        </message>
        <message>
            <source>R2 at held-out sites</source>
            <translation>留出场地上的 R2</translation>
        </message>
        <message>
            <source>Share within the 90% range at held-out sites</source>
            <translation>留出场地上落在 90% 区间内的比例</translation>
        </message>
        <message>
            <source>Block models</source>
            <translation>块体模型</translation>
        </message>
        <message>
            <source>Block calculator</source>
            <translation>块体计算器</translation>
        </message>
        <message>
            <source>Works out an expression in every block of every level. QGIS's raster calculator would keep one level.</source>
            <translation>对每一层的每个块体计算表达式。QGIS 的栅格计算器只会保留一层。</translation>
        </message>
        <message>
            <source>Call layers by name, in double quotes if it has spaces, and classes in single quotes: if(rock = 'dacite', Cu_pct + 0.7 * "Au g/t", 0). There are + - * / ^, comparisons, and, or, not, if, min, max, abs, sqrt, exp, ln, log10, coalesce, null, and the block's centre x, y and z. A bare condition gives a class raster of no and yes.</source>
            <translation>按名称引用图层，名称含空格时加双引号，类别加单引号：if(rock = 'dacite', Cu_pct + 0.7 * "Au g/t", 0)。可用 + - * / ^、比较运算、and、or、not、if、min、max、abs、sqrt、exp、ln、log10、coalesce、null，以及块体中心的 x、y、z。单独的条件式得到类别为 no 和 yes 的类别栅格。</translation>
        </message>
        <message>
            <source>Nodata spreads through everything but coalesce and the unused side of an if. Blind validation repeats the calculation on evidence made without the held-out holes.</source>
            <translation>除 coalesce 和 if 中未用到的分支外，无数据值会传递到结果中。盲测验证会用不含留出钻孔的证据重新计算。</translation>
        </message>
        <message>
            <source>Rasters, all on one grid</source>
            <translation>栅格（须在同一网格上）</translation>
        </message>
        <message>
            <source>Expression</source>
            <translation>表达式</translation>
        </message>
        <message>
            <source>Name of the result, with its unit</source>
            <translation>结果名称（含单位）</translation>
        </message>
        <message>
            <source>Names for the rasters, in order, with commas between</source>
            <translation>各栅格的名称，按顺序以英文逗号分隔</translation>
        </message>
        <message>
            <source>Result</source>
            <translation>结果</translation>
        </message>
        <message>
            <source>Export blocks</source>
            <translation>导出块体</translation>
        </message>
        <message>
            <source>Writes block rasters for other programs, or a closed shell around their high grades.</source>
            <translation>将块体栅格写出供其他软件使用，或生成包围高品位部分的封闭品位壳。</translation>
        </message>
        <message>
            <source>The file's ending picks the format. CSV, VTK and OMF hold the blocks of every raster given. Keep the .grid.json beside a CSV: it has the grid and the CRS, and Import blocks reads it.</source>
            <translation>文件扩展名决定格式。CSV、VTK 和 OMF 包含所有输入栅格的块体。请保留 CSV 旁的 .grid.json：其中记录网格和坐标系，“导入块体”会读取它。</translation>
        </message>
        <message>
            <source>DXF, OBJ and STL hold the shell of the first raster at the cut-off. So does the shell layer, which QGIS's 3D view shows. A shell is smoothed between block centres, so its volume is a little under that of the blocks.</source>
            <translation>DXF、OBJ 和 STL 包含第一个栅格在边界品位处的品位壳。品位壳图层与之相同，可在 QGIS 三维视图中显示。品位壳在块体中心之间做了平滑，体积略小于块体体积。</translation>
        </message>
        <message>
            <source>Block rasters, all on one grid</source>
            <translation>块体栅格（须在同一网格上）</translation>
        </message>
        <message>
            <source>Cut-off, for a shell</source>
            <translation>边界品位，用于品位壳</translation>
        </message>
        <message>
            <source>File</source>
            <translation>文件</translation>
        </message>
        <message>
            <source>Shell</source>
            <translation>品位壳</translation>
        </message>
        <message>
            <source>Grade and tonnage</source>
            <translation>品位与吨位</translation>
        </message>
        <message>
            <source>Counts the tonnes, mean grade and contained metal of a block raster at or above each cut-off, as a table and curves, and by domain and by confidence.</source>
            <translation>统计块体栅格中不低于各边界品位的矿石量、平均品位和金属量，输出表格和曲线，并按估值域和可信度分别统计。</translation>
        </message>
        <message>
            <source>Only blocks that the holes support are counted. Unsupported tonnes are stated apart. For a model from another program, its own Measured, Indicated and Inferred blocks count. If it has no such classes, give the composites, so that the blocks far from them are left out.</source>
            <translation>只统计有钻孔支持的块体，无支持的矿石量单独列出。对于其他软件的模型，统计其自身的探明、控制和推断块体。如果没有这些类别，请输入组合样，以便排除远离组合样的块体。</translation>
        </message>
        <message>
            <source>Other metals are counted in the same blocks. With factors, the cut-off applies to an equivalent grade: the first grade, plus each other grade times its factor.</source>
            <translation>其他金属在相同的块体中统计。给出折算系数时，边界品位作用于当量品位：第一个品位加上其他各品位与其系数之积。</translation>
        </message>
        <message>
            <source>A grade's unit is read from its name, as in Cu_pct or Au_gpt. Metal is in tonnes for percent, and in grams and troy ounces for g/t, ppm and ppb. Blocks with no density in the raster take the number given.</source>
            <translation>品位单位从名称中读取，如 Cu_pct 或 Au_gpt。品位为百分数时金属量以吨计；为 g/t、ppm 和 ppb 时以克和金衡盎司计。栅格中没有密度的块体采用所给的数值。</translation>
        </message>
        <message>
            <source>This is not a Mineral Resource statement. Kriging smooths, so it gives too many tonnes at low cut-offs and too few at high ones.</source>
            <translation>这不是矿产资源量报告。克里金有平滑效应，低边界品位下矿石量偏多，高边界品位下偏少。</translation>
        </message>
        <message>
            <source>Block raster of grades</source>
            <translation>品位块体栅格</translation>
        </message>
        <message>
            <source>Cut-offs of the table, with spaces between (round steps, if empty)</source>
            <translation>表中的边界品位，以空格分隔（留空则取整齐间隔）</translation>
        </message>
        <message>
            <source>Density, t/m³</source>
            <translation>密度（t/m³）</translation>
        </message>
        <message>
            <source>Block raster of density</source>
            <translation>密度块体栅格</translation>
        </message>
        <message>
            <source>Unit of the grade</source>
            <translation>品位单位</translation>
        </message>
        <message>
            <source>Domains</source>
            <translation>估值域</translation>
        </message>
        <message>
            <source>Domains to count, with semicolons between (all, if empty)</source>
            <translation>要统计的估值域，以英文分号分隔（留空则为全部）</translation>
        </message>
        <message>
            <source>Share of each block to count, from 0 to 1</source>
            <translation>每个块体计入的比例（0 到 1）</translation>
        </message>
        <message>
            <source>Cut-off of the headline (a usual one, if not set)</source>
            <translation>主要结论的边界品位（未设置则取常用值）</translation>
        </message>
        <message>
            <source>Other metals in the same blocks</source>
            <translation>相同块体中的其他金属</translation>
        </message>
        <message>
            <source>Factors for an equivalent grade, such as: Pb_pct = 0.9; Ag_ppm = 0.03</source>
            <translation>当量品位的折算系数，如：Pb_pct = 0.9; Ag_ppm = 0.03</translation>
        </message>
        <message>
            <source>Composites, for a model made elsewhere</source>
            <translation>组合样，用于其他软件建立的模型</translation>
        </message>
        <message>
            <source>Count unsupported blocks too, as other programs do</source>
            <translation>像其他软件那样，把无支持的块体也计入</translation>
        </message>
        <message>
            <source>Easting column, if it is not recognised</source>
            <translation>东坐标列（未能识别时）</translation>
        </message>
        <message>
            <source>Northing column, if it is not recognised</source>
            <translation>北坐标列（未能识别时）</translation>
        </message>
        <message>
            <source>Elevation column, if it is not recognised</source>
            <translation>高程列（未能识别时）</translation>
        </message>
        <message>
            <source>By domain and confidence</source>
            <translation>按估值域和可信度统计</translation>
        </message>
        <message>
            <source>Cut-off of the headline</source>
            <translation>主要结论的边界品位</translation>
        </message>
        <message>
            <source>Supported tonnes at that cut-off</source>
            <translation>该边界品位下有支持的矿石量</translation>
        </message>
        <message>
            <source>Their grade</source>
            <translation>其品位</translation>
        </message>
        <message>
            <source>Their metal</source>
            <translation>其金属量</translation>
        </message>
        <message>
            <source>Unsupported tonnes, which are not counted</source>
            <translation>无支持的矿石量（不计入）</translation>
        </message>
        <message>
            <source>Import blocks</source>
            <translation>导入块体</translation>
        </message>
        <message>
            <source>Reads a block model or a geophysical inversion into a block raster for each attribute.</source>
            <translation>读取块体模型或地球物理反演结果，每个属性生成一个块体栅格。</translation>
        </message>
        <message>
            <source>Give a table with a row for each block, an OMF file, or a UBC-GIF model or mesh. To choose one of the last two, browse to it and show all files. A table needs the blocks' centres and, for sub-blocks or uneven cells, their sizes. The usual column names are recognised, and so are Datamine's rotated models. Text becomes classes, and codes such as -99 become nodata.</source>
            <translation>请输入每行一个块体的表格、OMF 文件，或 UBC-GIF 模型或网格。选择后两种时，请浏览到该文件并显示所有文件。表格需要块体中心坐标；有次级块或单元大小不一时还需要尺寸。常用列名和 Datamine 的旋转模型可自动识别。文本成为类别，-99 等代码成为无数据。</translation>
        </message>
        <message>
            <source>Sub-blocks and models that dip get finer blocks, so that their grades are not diluted. Give a block size to merge them instead: numbers by volume, or by mass if there is a density column, and classes by majority. Corners given in place of centres cannot be detected.</source>
            <translation>含子块的模型和倾斜的模型会采用更小的块体，以免品位贫化。若要合并，请给出块体尺寸：数值按体积加权，有密度列时按质量加权，类别取多数。若给出的是角点而非中心点，工具无法察觉。</translation>
        </message>
        <message>
            <source>Block table, OMF file or UBC-GIF model</source>
            <translation>块体表、OMF 文件或 UBC-GIF 模型</translation>
        </message>
        <message>
            <source>Fields (all, if none is chosen)</source>
            <translation>字段（未选择则为全部）</translation>
        </message>
        <message>
            <source>CRS, unless it is a mine grid</source>
            <translation>坐标系（矿区独立坐标系则不填）</translation>
        </message>
        <message>
            <source>Block size, to merge rows into</source>
            <translation>块体尺寸，用于合并各行</translation>
        </message>
        <message>
            <source>Block height, to merge rows into</source>
            <translation>块体高度，用于合并各行</translation>
        </message>
        <message>
            <source>Azimuth of the model's y axis (found, if not set)</source>
            <translation>模型 y 轴的方位角（未设置则自动推算）</translation>
        </message>
        <message>
            <source>Easting of the centre</source>
            <translation>中心的东坐标</translation>
        </message>
        <message>
            <source>Northing of the centre</source>
            <translation>中心的北坐标</translation>
        </message>
        <message>
            <source>Elevation of the centre</source>
            <translation>中心的高程</translation>
        </message>
        <message>
            <source>Size along x</source>
            <translation>x 方向尺寸</translation>
        </message>
        <message>
            <source>Size along y</source>
            <translation>y 方向尺寸</translation>
        </message>
        <message>
            <source>Size along z</source>
            <translation>z 方向尺寸</translation>
        </message>
        <message>
            <source>Mesh of a UBC-GIF model (the .msh beside it, if not set)</source>
            <translation>UBC-GIF 模型的网格（未设置则取同目录的 .msh）</translation>
        </message>
        <message>
            <source>Block model, if an OMF file has several</source>
            <translation>块体模型（OMF 文件含多个时）</translation>
        </message>
        <message>
            <source>Folder for the rasters</source>
            <translation>存放栅格的文件夹</translation>
        </message>
        <message>
            <source>Block rasters</source>
            <translation>块体栅格</translation>
        </message>
        <message>
            <source>Block raster of the first field</source>
            <translation>第一个字段的块体栅格</translation>
        </message>
        <message>
            <source>Validate blocks</source>
            <translation>验证块体</translation>
        </message>
        <message>
            <source>Checks a block model against its samples, and against holes that it has not seen.</source>
            <translation>用样品以及模型未见过的钻孔检验块体模型。</translation>
        </message>
        <message>
            <source>The model is made again five times, each time without a fifth of the holes. Those holes then show how much of the claimed metal is there, near other holes and far from them, and the true grade of the rock that was called ore.</source>
            <translation>模型重建五次，每次留出五分之一的钻孔。这些钻孔用来检验：在靠近和远离其他钻孔处，所估金属量有多少确实存在，以及被判为矿石的岩石的真实品位。</translation>
        </message>
        <message>
            <source>Bias is the supported blocks' mean against that of the samples, declustered by the volume that each is nearest to. Within 5% is usual, or up to 15% in a thin body. Swath plots show where it arises.</source>
            <translation>偏差是有依据块体的平均品位与样品平均品位之差；样品按各自最邻近的体积去丛聚。偏差通常在 5% 以内，薄矿体可达 15%。条带图显示偏差出现的位置。</translation>
        </message>
        <message>
            <source>A raster from Krige has its samples in a file beside it. For any other, give the composites under Advanced; no hole can then be held out, and the errors are not blind.</source>
            <translation>“克里金估值”生成的栅格，其样品保存在旁边的文件中。其他栅格请在高级参数中输入组合样；此时无法留出钻孔，误差不是盲测结果。</translation>
        </message>
        <message>
            <source>Their grade field</source>
            <translation>其品位字段</translation>
        </message>
        <message>
            <source>Cut-off of ore (a usual one, if not set)</source>
            <translation>矿石的边界品位（未设置则取常用值）</translation>
        </message>
        <message>
            <source>Errors</source>
            <translation>误差</translation>
        </message>
        <message>
            <source>Swaths</source>
            <translation>条带</translation>
        </message>
        <message>
            <source>Bias against declustered samples, %</source>
            <translation>相对于去丛聚样品的偏差（%）</translation>
        </message>
        <message>
            <source>RMSE in held-out holes</source>
            <translation>留出钻孔的均方根误差</translation>
        </message>
        <message>
            <source>Mean error in held-out holes</source>
            <translation>留出钻孔的平均误差</translation>
        </message>
        <message>
            <source>Slope of samples on estimates</source>
            <translation>样品值对估计值的回归斜率</translation>
        </message>
        <message>
            <source>Metal claimed over metal cut, in held-out holes</source>
            <translation>留出钻孔中所估金属量与实见金属量之比</translation>
        </message>
        <message>
            <source>The same in the nearer holes</source>
            <translation>较近钻孔中的该比值</translation>
        </message>
        <message>
            <source>The same in the farthest third</source>
            <translation>最远三分之一钻孔中的该比值</translation>
        </message>
        <message>
            <source>Grade claimed for rock called ore</source>
            <translation>判为矿石的岩石的估计品位</translation>
        </message>
        <message>
            <source>Grade that held-out holes cut there</source>
            <translation>留出钻孔在该处实见的品位</translation>
        </message>
        <message>
            <source>Metal held back in outliers, %</source>
            <translation>特高品位中被压低的金属量，%</translation>
        </message>
        <message>
            <source>Drillholes</source>
            <translation>钻孔</translation>
        </message>
        <message>
            <source>Composite</source>
            <translation>样品组合</translation>
        </message>
        <message>
            <source>Averages desurveyed intervals into equal lengths, as 3D points ready for kriging.</source>
            <translation>将已定位的样段平均为等长组合样，输出可直接用于克里金的三维点。</translation>
        </message>
        <message>
            <source>Each element is weighted by its own sampled length, and its coverage is given beside it. A gap is not zero: a composite with too little coverage is left empty. Text columns take the value that fills most of the length.</source>
            <translation>每种元素按各自的取样长度加权，旁边列出覆盖率。空缺不等于零：覆盖率过低的组合样留空。文本列取占长度最多的值。</translation>
        </message>
        <message>
            <source>Under Advanced, give logs to break the composites at contacts and to carry the rock types. The report shows the metal that each top cut would remove. Core that Desurvey filled in as barren counts, and its share of each composite is given.</source>
            <translation>在高级参数中输入编录，可使组合样在接触界线处断开并带上岩性。报告显示各特高品位上限会去掉多少金属量。钻孔空间定位时补为无矿的岩心也计入，并给出它在每个组合样中的占比。</translation>
        </message>
        <message>
            <source>Desurveyed intervals</source>
            <translation>已定位的样段</translation>
        </message>
        <message>
            <source>Length, in map units</source>
            <translation>长度（地图单位）</translation>
        </message>
        <message>
            <source>Desurveyed logs, to break at their contacts</source>
            <translation>已定位的编录，用于在接触界线处断开</translation>
        </message>
        <message>
            <source>Their column of domains</source>
            <translation>其估值域列</translation>
        </message>
        <message>
            <source>Top cuts, as Cu = 5; Au = p99 (a percentile)</source>
            <translation>特高品位上限，如 Cu = 5; Au = p99（百分位数）</translation>
        </message>
        <message>
            <source>Least sampled share of a composite, %</source>
            <translation>组合样的最小取样比例（%）</translation>
        </message>
        <message>
            <source>Ends under half the length</source>
            <translation>不足一半长度的末端</translation>
        </message>
        <message>
            <source>Composites</source>
            <translation>组合样</translation>
        </message>
        <message>
            <source>Desurvey</source>
            <translation>钻孔轨迹计算</translation>
        </message>
        <message>
            <source>Places assays or logged intervals in space, as 3D lines along minimum-curvature paths.</source>
            <translation>将化验或编录区间定位到空间中，输出沿最小曲率轨迹的三维线。</translation>
        </message>
        <message>
            <source>Give a collar table or point layer, a survey table, and a table of from-to intervals: CSV, Excel or any QGIS layer. The usual column names are recognised, and the log says which were used. With no survey table, azimuth and dip come from the collars; a hole with neither is vertical.</source>
            <translation>输入孔口表或点图层、测斜表，以及含起止深度的区间表：可为 CSV、Excel 或任意 QGIS 图层。常用列名可自动识别，日志会说明用了哪些列。没有测斜表时，方位角和倾角取自孔口表；两者都没有的钻孔按直孔处理。</translation>
        </message>
        <message>
            <source>If one workbook holds collars, surveys and assays on separate sheets, give it once, as the collars. If the intervals have sample numbers, the laboratory's certificates can supply their grades. Downhole geophysics can come from LAS files.</source>
            <translation>若一个工作簿的不同工作表分别存有孔口、测斜和化验数据，只需将它作为孔口表输入一次。若样段有样品号，可由实验室的化验报告提供品位。测井数据可来自 LAS 文件。</translation>
        </message>
        <message>
            <source>The dips' sign is read from the table as a whole, taking most holes to go down. Set the convention yourself if most go up, as they may underground. Values such as &amp;lt;0.01 count as half the limit; NS, blanks and codes such as -999 count as unsampled.</source>
            <translation>倾角的正负号根据整张表判断，假定多数钻孔向下。若多数钻孔向上（如坑内钻），请自行设置倾角约定。&amp;lt;0.01 之类的值按检出限的一半计；NS、空白和 -999 等代码视为未取样。</translation>
        </message>
        <message>
            <source>Azimuths are from grid north, unless a heading such as Azimuth_Mag or Azimuth_True says otherwise. Those are corrected for the place and the date of each hole.</source>
            <translation>方位角以坐标北为基准，除非列名（如 Azimuth_Mag 或 Azimuth_True）另有说明。这类方位角会按每个钻孔的位置和日期校正。</translation>
        </message>
        <message>
            <source>Where only the core that showed ore was sampled or logged, the rest is filled in as barren or as host rock, and flagged. Elsewhere, unsampled core is unknown. The verdict says what was assumed, and you can overrule it.</source>
            <translation>如果只对见矿的岩心取样或编录，其余岩心按无矿或围岩填补，并加以标记。其他情况下，未取样的岩心视为未知。结论会说明所作的假设，您可以另行指定。</translation>
        </message>
        <message>
            <source>Read the problems layer or the report before going on: every row that was changed or left out is there. Then look at the holes on a map, because eastings alone cannot show a wrong UTM zone.</source>
            <translation>继续之前，请查看问题图层或报告：所有被修改或剔除的行都列在其中。然后在地图上查看钻孔，因为仅凭东坐标无法发现 UTM 带号有误。</translation>
        </message>
        <message>
            <source>Collars</source>
            <translation>孔口</translation>
        </message>
        <message>
            <source>Assays or logged intervals</source>
            <translation>化验或编录区间</translation>
        </message>
        <message>
            <source>Surveys</source>
            <translation>测斜</translation>
        </message>
        <message>
            <source>CRS, unless the collars have one or use a mine grid</source>
            <translation>坐标系（孔口已有坐标系或用矿区坐标则不填）</translation>
        </message>
        <message>
            <source>Dip convention</source>
            <translation>倾角约定</translation>
        </message>
        <message>
            <source>Degrees to add to azimuths, to reach grid north</source>
            <translation>方位角改正到坐标北所需加上的度数</translation>
        </message>
        <message>
            <source>Unit of depths</source>
            <translation>深度单位</translation>
        </message>
        <message>
            <source>Unit of a mine grid with no CRS</source>
            <translation>无坐标系的矿区坐标的单位</translation>
        </message>
        <message>
            <source>Values below detection count as</source>
            <translation>低于检出限的值按此处理</translation>
        </message>
        <message>
            <source>Negative values mean</source>
            <translation>负值的含义</translation>
        </message>
        <message>
            <source>Codes for a missing value</source>
            <translation>缺失值代码</translation>
        </message>
        <message>
            <source>Take all unsampled core as barren, at these grades, as Cu = 0.01; Au = 0</source>
            <translation>将所有未取样岩心视为无矿，并取这些品位，如 Cu = 0.01; Au = 0</translation>
        </message>
        <message>
            <source>Collars: hole id</source>
            <translation>孔口：孔号</translation>
        </message>
        <message>
            <source>Collars: easting</source>
            <translation>孔口：东坐标</translation>
        </message>
        <message>
            <source>Collars: northing</source>
            <translation>孔口：北坐标</translation>
        </message>
        <message>
            <source>Collars: elevation</source>
            <translation>孔口：高程</translation>
        </message>
        <message>
            <source>Collars: total depth</source>
            <translation>孔口：终孔深度</translation>
        </message>
        <message>
            <source>Surveys: hole id</source>
            <translation>测斜：孔号</translation>
        </message>
        <message>
            <source>Surveys: depth</source>
            <translation>测斜：深度</translation>
        </message>
        <message>
            <source>Surveys: azimuth</source>
            <translation>测斜：方位角</translation>
        </message>
        <message>
            <source>Surveys: dip</source>
            <translation>测斜：倾角</translation>
        </message>
        <message>
            <source>Intervals: hole id</source>
            <translation>区间：孔号</translation>
        </message>
        <message>
            <source>Intervals: from</source>
            <translation>区间：自</translation>
        </message>
        <message>
            <source>Intervals: to</source>
            <translation>区间：至</translation>
        </message>
        <message>
            <source>Core with no sample is</source>
            <translation>没有样品的岩心视为</translation>
        </message>
        <message>
            <source>Laboratory certificates, to join by sample number</source>
            <translation>实验室化验报告，按样品号连接</translation>
        </message>
        <message>
            <source>Intervals: sample number</source>
            <translation>样段：样品号</translation>
        </message>
        <message>
            <source>LAS logs, in the place of intervals</source>
            <translation>LAS 测井文件，代替样段表</translation>
        </message>
        <message>
            <source>Drillhole intervals</source>
            <translation>钻孔区间</translation>
        </message>
        <message>
            <source>Drillhole traces</source>
            <translation>钻孔轨迹</translation>
        </message>
        <message>
            <source>Drillhole problems</source>
            <translation>钻孔数据问题</translation>
        </message>
        <message>
            <source>Grade statistics</source>
            <translation>品位统计</translation>
        </message>
        <message>
            <source>Shows how grades are distributed, before you choose domains and top cuts. The report has a histogram and a probability plot of each grade, and the metal that each top cut would remove.</source>
            <translation>在划分域和确定特高品位上限之前，先查看品位的分布。报告给出每种品位的直方图和概率图，以及各上限会去掉的金属量。</translation>
        </message>
        <message>
            <source>Give logs to get the statistics and box plots of each domain, and contact plots. A sharp change at a contact means that its two domains should be estimated apart.</source>
            <translation>提供编录后，可得到各域的统计量、箱线图和接触图。品位在接触面上突变，说明两侧的域应分开估值。</translation>
        </message>
        <message>
            <source>Only real assays count, and each is weighted by its length. They are not declustered, so their mean is no estimate of the deposit's grade. The first eight grades are plotted. The limits are 5 million intervals and 100 domains.</source>
            <translation>只统计真实的化验结果，并按样长加权。样品未去丛聚，因此其平均值不是矿床品位的估计。只绘制前八种品位。上限为 500 万个样段和 100 个域。</translation>
        </message>
        <message>
            <source>Desurveyed assays</source>
            <translation>已定位的化验数据</translation>
        </message>
        <message>
            <source>Grade fields (all, if none is chosen)</source>
            <translation>品位字段（不选则为全部）</translation>
        </message>
        <message>
            <source>Desurveyed logs, for domains</source>
            <translation>已测斜定位的编录，用于分域</translation>
        </message>
        <message>
            <source>Top cuts to try, as Cu = 5; Au = p99 (a percentile)</source>
            <translation>要试算的特高品位上限，如 Cu = 5; Au = p99（百分位数）</translation>
        </message>
        <message>
            <source>Reach of the contact plots, in map units</source>
            <translation>接触图的范围，地图单位</translation>
        </message>
        <message>
            <source>Statistics</source>
            <translation>统计量</translation>
        </message>
        <message>
            <source>Top cuts</source>
            <translation>特高品位上限</translation>
        </message>
        <message>
            <source>Mean of the first grade, by length</source>
            <translation>第一种品位的样长加权平均值</translation>
        </message>
        <message>
            <source>Its coefficient of variation</source>
            <translation>其变异系数</translation>
        </message>
        <message>
            <source>Intercepts</source>
            <translation>见矿段</translation>
        </message>
        <message>
            <source>Picks the significant intervals of each hole from desurveyed assays, as a company would announce them. They come out as 3D lines with their length and grades.</source>
            <translation>按公司公告的方式，从已定位的化验数据中圈出各钻孔的重要见矿段，输出带长度和品位的三维线。</translation>
        </message>
        <message>
            <source>An intercept starts and ends at or above the cut-off. It spans a stretch of waste or unsampled core only if that is short enough, and the whole still averages the cut-off. Every grade is averaged by sampled length, uncut, from real assays alone.</source>
            <translation>见矿段的起止样品均不低于边界品位。只有夹石或未取样段足够短、且整段平均品位仍达到边界品位时，才会跨过它。各品位仅用真实化验值按取样长度加权平均，不作特高品位处理。</translation>
        </message>
        <message>
            <source>With factors, the cut-off applies to an equivalent grade: the chosen grade, plus each other grade times its factor.</source>
            <translation>给出折算系数后，边界品位用于当量品位：所选品位加上其他各品位乘以各自的系数。</translation>
        </message>
        <message>
            <source>Lengths are along the hole. The true width comes from the dip that you give, or else from the intercepts of neighbouring holes, where those lie in a plane. Otherwise it is left empty.</source>
            <translation>长度沿钻孔计算。真厚度来自您给出的倾角；若未给出，而相邻钻孔的见矿段位于同一平面，则由它们求得。否则留空。</translation>
        </message>
        <message>
            <source>The table and the report add the richer intervals that each intercept includes, and the holes that have no intercept. Give Desurvey's traces to get each hole's collar, direction and depth.</source>
            <translation>表格和报告还列出各见矿段所含的富矿段，以及未见矿的钻孔。提供钻孔轨迹后，可得到各孔的孔口、方向和孔深。</translation>
        </message>
        <message>
            <source>Grade field</source>
            <translation>品位字段</translation>
        </message>
        <message>
            <source>Cut-off</source>
            <translation>边界品位</translation>
        </message>
        <message>
            <source>Least length, in map units</source>
            <translation>最小长度（地图单位）</translation>
        </message>
        <message>
            <source>Longest stretch of internal waste</source>
            <translation>最大连续夹石长度</translation>
        </message>
        <message>
            <source>Traces of all holes, for the collar table</source>
            <translation>所有钻孔的轨迹，用于孔口表</translation>
        </message>
        <message>
            <source>Cut-off of 'including' intervals (twice each intercept's grade, if not set)</source>
            <translation>所含富矿段的边界品位（不设则为各见矿段品位的两倍）</translation>
        </message>
        <message>
            <source>Dip of the geology, degrees (found, if not set)</source>
            <translation>地质体的倾角，度（未设置则自动求取）</translation>
        </message>
        <message>
            <source>Its dip direction, degrees</source>
            <translation>其倾向，度</translation>
        </message>
        <message>
            <source>Table of intercepts</source>
            <translation>见矿段表</translation>
        </message>
        <message>
            <source>Collar table</source>
            <translation>孔口表</translation>
        </message>
        <message>
            <source>Number of intercepts</source>
            <translation>见矿段数</translation>
        </message>
        <message>
            <source>Quality control of assays</source>
            <translation>化验质量控制</translation>
        </message>
        <message>
            <source>Draws the control charts of a laboratory's standards, blanks and duplicates, and lists the batches that failed.</source>
            <translation>绘制实验室标准样、空白样和重复样的控制图，并列出不合格的批次。</translation>
        </message>
        <message>
            <source>Give a table with a row for each sample, in the order of assay, of up to 2 million rows. It needs the sample's number and type, a standard's name, and a duplicate's original. The results can be in that table, or on the laboratory's certificates. Give each standard's certified value and standard deviation in a second table.</source>
            <translation>请提供一张按化验顺序排列、每个样品一行的表，最多 200 万行。表中需要样号、样品类型、标准样名称和重复样的原样号。化验结果可以在该表中，也可以在实验室报告中。请在第二张表中给出各标准样的标准值和标准差。</translation>
        </message>
        <message>
            <source>A standard fails if it is over 3 standard deviations from its value, and so do two in a row that are over 2 on one side. A blank fails over its limit. Nine pairs of duplicates in ten should differ by under 10% of their sum for pulps, 20% for coarse rejects and 30% for field duplicates.</source>
            <translation>标准样偏离标准值超过 3 个标准差即为不合格；连续两个在同一侧超过 2 个标准差也不合格。空白样超过限值即不合格。十对重复样中应有九对的差值小于两者之和的一定比例：粉样 10%，粗碎副样 20%，野外重复样 30%。</translation>
        </message>
        <message>
            <source>These checks say nothing about how the core was recovered, or whether its depths are right.</source>
            <translation>这些检查不能说明岩心的采取情况，也不能说明深度是否正确。</translation>
        </message>
        <message>
            <source>Sample sheet, with standards, blanks and duplicates</source>
            <translation>样品清单，含标准样、空白样和重复样</translation>
        </message>
        <message>
            <source>Certified values of the standards</source>
            <translation>标准样的标准值</translation>
        </message>
        <message>
            <source>Elements (the certified ones, if none is chosen)</source>
            <translation>元素（不选则为有标准值的元素）</translation>
        </message>
        <message>
            <source>Limits of blanks, as Au_ppm = 0.05 (10 times detection, if empty)</source>
            <translation>空白样限值，如 Au_ppm = 0.05（留空则为检出限的 10 倍）</translation>
        </message>
        <message>
            <source>Column of sample numbers</source>
            <translation>样号列</translation>
        </message>
        <message>
            <source>Column of sample types</source>
            <translation>样品类型列</translation>
        </message>
        <message>
            <source>Column of the standards' names</source>
            <translation>标准样名称列</translation>
        </message>
        <message>
            <source>Column of the duplicates' originals</source>
            <translation>重复样的原样号列</translation>
        </message>
        <message>
            <source>Column of batches</source>
            <translation>批次列</translation>
        </message>
        <message>
            <source>Control samples</source>
            <translation>质控样品</translation>
        </message>
        <message>
            <source>Standards and blanks that failed</source>
            <translation>不合格的标准样和空白样</translation>
        </message>
        <message>
            <source>Estimation</source>
            <translation>估值</translation>
        </message>
        <message>
            <source>Fit variogram</source>
            <translation>拟合变差函数</translation>
        </message>
        <message>
            <source>Measures how the grades of composites or samples differ with distance, and fits a nested model for Krige to use.</source>
            <translation>度量组合样或样品的品位随距离的差异，并拟合套合模型供“克里金估值”使用。</translation>
        </message>
        <message>
            <source>The report plots the model against the measurements in all directions, down the hole and along each axis. Anisotropy is kept only if it predicts left-out holes clearly better, unless you insist on it. Ranges are practical ranges, and angles follow GSLIB.</source>
            <translation>报告绘出模型与全向、沿孔及各轴向实验值的对比。除非您强制指定，只有各向异性能明显改善对留出钻孔的预测时才会保留。变程为实际变程，角度遵循 GSLIB 约定。</translation>
        </message>
        <message>
            <source>Look at the plots: with few holes, or a trend, a fitted range can be far from the truth. The file is JSON, and can be edited.</source>
            <translation>请查看图件：钻孔较少或存在趋势时，拟合的变程可能与实际相差很远。输出文件为 JSON，可以编辑。</translation>
        </message>
        <message>
            <source>Composites or samples</source>
            <translation>组合样或样品</translation>
        </message>
        <message>
            <source>Field</source>
            <translation>字段</translation>
        </message>
        <message>
            <source>Model</source>
            <translation>模型</translation>
        </message>
        <message>
            <source>Most nested structures</source>
            <translation>最多套合结构数</translation>
        </message>
        <message>
            <source>Anisotropy</source>
            <translation>各向异性</translation>
        </message>
        <message>
            <source>Lag, in map units (widening, if not set)</source>
            <translation>滞后距（地图单位；未设置则逐级加宽）</translation>
        </message>
        <message>
            <source>Lags</source>
            <translation>滞后数</translation>
        </message>
        <message>
            <source>Hole id column, if it is not recognised</source>
            <translation>孔号列（未能自动识别时填写）</translation>
        </message>
        <message>
            <source>Ignore elevations, and make a map</source>
            <translation>忽略高程，生成平面图</translation>
        </message>
        <message>
            <source>Fit the normal scores, for Simulate</source>
            <translation>拟合正态得分，供模拟使用</translation>
        </message>
        <message>
            <source>Variogram</source>
            <translation>变差函数</translation>
        </message>
        <message>
            <source>Measured variogram</source>
            <translation>实验变差函数</translation>
        </message>
        <message>
            <source>Krige</source>
            <translation>克里金估值</translation>
        </message>
        <message>
            <source>Estimates grades in blocks by ordinary kriging: a block model from 3D points, or a map from 2D ones.</source>
            <translation>用普通克里金估计块体品位：三维点生成块体模型，二维点生成平面图。</translation>
        </message>
        <message>
            <source>The estimate follows the local orientation of the geology, where held-out holes agree with it. An outlier that no other sample supports is held down. Outside the drilling, the grade falls back to the local mean and then to nodata. With both a variogram and a search radius, kriging is plain, and does none of this.</source>
            <translation>在留出钻孔支持的情况下，估值沿地质体的局部产状进行。没有其他样品支持的特高品位会被压低。在钻探范围以外，品位先回落到局部均值，再变为无数据。同时给出变异函数和搜索半径时，只做普通克里金，不作上述处理。</translation>
        </message>
        <message>
            <source>Each field gives a raster of grades, with its variance and its support: the distance to data, the number of holes, the slope of regression and a class of confidence. A block raster's bands are levels, the top one first. Step through them with View, Data Filtering, Elevation Controller.</source>
            <translation>每个字段生成一个品位栅格，以及其方差和支持程度：到数据的距离、钻孔数、回归斜率和可信度等级。块体栅格的各波段是各层，最上层在前。可通过“视图、数据过滤、高程控制器”逐层查看。</translation>
        </message>
        <message>
            <source>The air stays empty. Unless you give the ground or the highest elevation, the ground is taken from the uppermost collars. With domains, a block sees only the samples of its own domain.</source>
            <translation>地表以上的块体留空。除非给出地表或最高高程，地表由最上部的孔口推得。有估值域时，块体只使用本域内的样品。</translation>
        </message>
        <message>
            <source>Kriging smooths. It keeps the metal, but gives too few tonnes above a high cut-off.</source>
            <translation>克里金有平滑效应。它保持金属量不变，但高边界品位以上的矿石量偏少。</translation>
        </message>
        <message>
            <source>Fields</source>
            <translation>字段</translation>
        </message>
        <message>
            <source>Variogram (fitted, if not set)</source>
            <translation>变差函数（未设置则自动拟合）</translation>
        </message>
        <message>
            <source>Block size, in map units (from the hole spacing, if not set)</source>
            <translation>块体尺寸（地图单位；未设置则按孔距确定）</translation>
        </message>
        <message>
            <source>Block height (the block size, if not set)</source>
            <translation>块体高度（未设置则同块体尺寸）</translation>
        </message>
        <message>
            <source>Extent</source>
            <translation>范围</translation>
        </message>
        <message>
            <source>Lowest elevation</source>
            <translation>最低高程</translation>
        </message>
        <message>
            <source>Highest elevation</source>
            <translation>最高高程</translation>
        </message>
        <message>
            <source>Azimuth of the grid's north, degrees</source>
            <translation>网格北方向的方位角（度）</translation>
        </message>
        <message>
            <source>Take the grid from this raster instead</source>
            <translation>改用此栅格的网格</translation>
        </message>
        <message>
            <source>Ground elevations (from the collars, if not set)</source>
            <translation>地表高程（未设置则由孔口推得）</translation>
        </message>
        <message>
            <source>Domains, as hard boundaries and as the grid</source>
            <translation>估值域，作为硬边界和网格</translation>
        </message>
        <message>
            <source>The samples' logged domain</source>
            <translation>样品编录的估值域</translation>
        </message>
        <message>
            <source>Krige the chance of reaching this grade instead</source>
            <translation>改为估计达到此品位的概率</translation>
        </message>
        <message>
            <source>Trend (linear: universal kriging of points, for small sets)</source>
            <translation>趋势（linear：点泛克里金，适用于小数据集）</translation>
        </message>
        <message>
            <source>Most samples for a block (32, or 24 if plain)</source>
            <translation>每个块体的最多样品数（32；普通克里金为 24）</translation>
        </message>
        <message>
            <source>Fewest samples for a block</source>
            <translation>每个块体的最少样品数</translation>
        </message>
        <message>
            <source>Most samples from one hole (6, or 8 if plain; 0: no limit)</source>
            <translation>单孔最多样品数（6；普通克里金为 8；0：不限）</translation>
        </message>
        <message>
            <source>Sectors</source>
            <translation>扇区</translation>
        </message>
        <message>
            <source>Most samples from one sector (0: an equal share)</source>
            <translation>每个扇区的最多样品数（0：平均分配）</translation>
        </message>
        <message>
            <source>Search radius (from the drilling, if not set)</source>
            <translation>搜索半径（未设置则按钻探情况确定）</translation>
        </message>
        <message>
            <source>Search radius across (the same, if not set)</source>
            <translation>次轴搜索半径（未设置则同主轴）</translation>
        </message>
        <message>
            <source>Shortest search radius (as across, if not set)</source>
            <translation>短轴搜索半径（未设置则同次轴）</translation>
        </message>
        <message>
            <source>Azimuth of the search's long axis</source>
            <translation>搜索椭球长轴的方位角</translation>
        </message>
        <message>
            <source>Its dip, negative down</source>
            <translation>其倾角，向下为负</translation>
        </message>
        <message>
            <source>Roll about it</source>
            <translation>绕长轴的旋转角</translation>
        </message>
        <message>
            <source>Points along a block's side (1: its centre)</source>
            <translation>块体每边的离散点数（1：仅中心）</translation>
        </message>
        <message>
            <source>Local orientation of the geology</source>
            <translation>地质体的局部产状</translation>
        </message>
        <message>
            <source>Structural measurements, with dip and dip direction</source>
            <translation>产状测量数据，含倾角和倾向</translation>
        </message>
        <message>
            <source>Surface that the geology follows</source>
            <translation>地质体所顺沿的曲面</translation>
        </message>
        <message>
            <source>Ground as a mesh, in place of elevations</source>
            <translation>地表三角网，代替高程栅格</translation>
        </message>
        <message>
            <source>Follow the geology, and limit outliers and extrapolation</source>
            <translation>顺沿地质体，并限制特高品位和外推</translation>
        </message>
        <message>
            <source>Estimates</source>
            <translation>估计值</translation>
        </message>
        <message>
            <source>Estimate of the first field</source>
            <translation>第一个字段的估计值</translation>
        </message>
        <message>
            <source>Variance of the first field</source>
            <translation>第一个字段的方差</translation>
        </message>
        <message>
            <source>Its class of confidence</source>
            <translation>其可信度等级</translation>
        </message>
        <message>
            <source>Its distance to data</source>
            <translation>其到数据的距离</translation>
        </message>
        <message>
            <source>Its number of holes</source>
            <translation>其钻孔数</translation>
        </message>
        <message>
            <source>Its slope of regression</source>
            <translation>其回归斜率</translation>
        </message>
        <message>
            <source>Simulate</source>
            <translation>模拟</translation>
        </message>
        <message>
            <source>Gives the range of grades and tonnes that the holes leave possible, by conditional simulation of blocks or of a map.</source>
            <translation>对块体或平面图做条件模拟，给出现有钻孔所允许的品位和矿石量范围。</translation>
        </message>
        <message>
            <source>Each block gets its mean grade, the ends of its 80% range, and its chance of reaching the cut-off. The grade-tonnage curve gets a range, and so does each target. Realisations are not smoothed as kriging is, so they give the tonnes above a high cut-off better.</source>
            <translation>每个块体得到平均品位、80% 区间的两端，以及达到边界品位的概率。品位-吨位曲线和每个靶区也都有区间。各次实现不像克里金那样平滑，因此能更好地给出高边界品位以上的矿石量。</translation>
        </message>
        <message>
            <source>The mean follows the local orientation, the domains and the limits on outliers and extrapolation that Krige uses. Held-out holes then correct it, and correct the ranges until four in five of those holes lie inside them.</source>
            <translation>平均品位沿用克里金的局部方向、域，以及对特高值和外推的限制。随后用留出的钻孔校正平均品位，并校正区间，使五分之四的留出钻孔落在区间内。</translation>
        </message>
        <message>
            <source>The totals count supported blocks only. The range does not allow for faults in the assays, the density or the domains, and this is not a Mineral Resource statement.</source>
            <translation>总量只计有依据的块体。区间不包括化验、密度或域的错误。这不是矿产资源量报告。</translation>
        </message>
        <message>
            <source>Cut-off (a usual one, if not set)</source>
            <translation>边界品位（不设则取常用值）</translation>
        </message>
        <message>
            <source>Realisations</source>
            <translation>实现次数</translation>
        </message>
        <message>
            <source>Realisations to save as rasters</source>
            <translation>保存为栅格的实现数</translation>
        </message>
        <message>
            <source>Targets, as solids or outlines</source>
            <translation>靶区（实体或轮廓）</translation>
        </message>
        <message>
            <source>Thickness of the ore on a map, m</source>
            <translation>平面图上的矿体厚度，米</translation>
        </message>
        <message>
            <source>Variogram of normal scores (fitted, if not set)</source>
            <translation>正态得分的变异函数（不设则自动拟合）</translation>
        </message>
        <message>
            <source>Grade and tonnage, with ranges</source>
            <translation>带区间的品位与吨位</translation>
        </message>
        <message>
            <source>Tonnes of each target</source>
            <translation>各靶区的矿石量</translation>
        </message>
        <message>
            <source>Mean grade</source>
            <translation>平均品位</translation>
        </message>
        <message>
            <source>Its 10th percentile</source>
            <translation>其第 10 百分位数</translation>
        </message>
        <message>
            <source>Its 90th percentile</source>
            <translation>其第 90 百分位数</translation>
        </message>
        <message>
            <source>Chance of ore</source>
            <translation>见矿概率</translation>
        </message>
        <message>
            <source>Tonnes of ore, 10th percentile</source>
            <translation>矿石量的第 10 百分位数</translation>
        </message>
        <message>
            <source>Tonnes of ore to expect</source>
            <translation>预期矿石量</translation>
        </message>
        <message>
            <source>Tonnes of ore, 90th percentile</source>
            <translation>矿石量的第 90 百分位数</translation>
        </message>
        <message>
            <source>Share of held-out holes inside their 80% range</source>
            <translation>落在 80% 区间内的留出钻孔比例</translation>
        </message>
        <message>
            <source>Evidence</source>
            <translation>证据</translation>
        </message>
        <message>
            <source>Filter grid</source>
            <translation>网格滤波</translation>
        </message>
        <message>
            <source>Filters a magnetic or gravity grid, or makes ratios and ternary images from radiometrics.</source>
            <translation>对磁法或重力网格进行滤波，或由放射性数据生成比值图和三元图。</translation>
        </message>
        <message>
            <source>Reduction to the pole (rtp) moves magnetic anomalies over their sources. Upward continuation and the low pass keep deep sources. The residual, the high pass and the vertical derivative keep shallow ones. The horizontal gradient, the tilt and multiscale edges show contacts. For those, reduce a total magnetic field to the pole first.</source>
            <translation>化极（rtp）把磁异常移到场源正上方。向上延拓和低通保留深部场源。剩余异常、高通和垂向导数保留浅部场源。水平梯度、倾斜角和多尺度边缘显示接触带。使用这些滤波前，请先对总磁场化极。</translation>
        </message>
        <message>
            <source>The grid may have gaps, and be in any CRS. Heights and wavelengths are in metres, derivatives are per metre, and the tilt is in degrees. For a ratio or a ternary image, give potassium as the input, with the thorium and uranium grids.</source>
            <translation>网格可以有空缺，坐标系不限。高度和波长以米计，导数按每米计，倾斜角以度计。生成比值图或三元图时，请以钾为输入，并给出钍和铀的网格。</translation>
        </message>
        <message>
            <source>Reduction to the pole assumes that rocks are magnetised along the Earth's field. Where remanence is strong, use the analytic signal. Every filter is less certain near gaps and edges, and derivatives make noise and flight lines stronger.</source>
            <translation>化极假定岩石沿地磁场方向磁化。剩磁较强时，请使用解析信号。所有滤波在空缺和边缘附近都较不可靠，导数还会增强噪声和测线条带。</translation>
        </message>
        <message>
            <source>Magnetic, gravity or potassium grid</source>
            <translation>磁法、重力或钾网格</translation>
        </message>
        <message>
            <source>Filter</source>
            <translation>滤波器</translation>
        </message>
        <message>
            <source>More filters, which are saved beside it</source>
            <translation>更多滤波器，结果保存在旁边</translation>
        </message>
        <message>
            <source>Height of continuation, m (ten cells up or one cell down, if not set)</source>
            <translation>延拓高度，m（不设置则向上十个像元或向下一个像元）</translation>
        </message>
        <message>
            <source>Wavelength, m (twenty cells, if not set)</source>
            <translation>波长，m（不设置则为二十个像元）</translation>
        </message>
        <message>
            <source>Reduce to the pole before the other filters</source>
            <translation>在其他滤波之前先化极</translation>
        </message>
        <message>
            <source>Date of the survey, such as 1998 or 1998-06-30</source>
            <translation>测量日期，如 1998 或 1998-06-30</translation>
        </message>
        <message>
            <source>Inclination of the field, degrees (from the place and date, if not set)</source>
            <translation>磁倾角，度（不设置则由地点和日期求得）</translation>
        </message>
        <message>
            <source>Declination from true north, degrees (from the place and date, if not set)</source>
            <translation>相对真北的磁偏角，度（不设置则由地点和日期求得）</translation>
        </message>
        <message>
            <source>Thorium grid, for ratios and ternary images</source>
            <translation>钍网格，用于比值图和三元图</translation>
        </message>
        <message>
            <source>Uranium grid, for ratios and ternary images</source>
            <translation>铀网格，用于比值图和三元图</translation>
        </message>
        <message>
            <source>Long wavelength of a band pass, m (five times the wavelength, if not set)</source>
            <translation>带通的长波长，m（不设置则为波长的五倍）</translation>
        </message>
        <message>
            <source>Roll-off of a pass filter</source>
            <translation>通带滤波器的滚降</translation>
        </message>
        <message>
            <source>Greatest gain, in reduction to the pole and downward continuation</source>
            <translation>化极和向下延拓的最大增益</translation>
        </message>
        <message>
            <source>Remove the trend and pad the edges</source>
            <translation>去除趋势并扩边</translation>
        </message>
        <message>
            <source>Add sun shading</source>
            <translation>添加光照阴影</translation>
        </message>
        <message>
            <source>Filtered grid</source>
            <translation>滤波后的网格</translation>
        </message>
        <message>
            <source>Multiscale edges (worms)</source>
            <translation>多尺度边缘（worms）</translation>
        </message>
        <message>
            <source>Filtered grids</source>
            <translation>滤波后的各网格</translation>
        </message>
        <message>
            <source>Gather evidence</source>
            <translation>汇集证据</translation>
        </message>
        <message>
            <source>Turns whatever you have of a region into evidence rasters on one grid. Give any of rasters, faults, a geological map and geochemical samples, in any CRS.</source>
            <translation>把某一地区的现有资料转成同一网格上的证据栅格。可给出栅格、断层、地质图和化探样品中的任意几种，坐标系不限。</translation>
        </message>
        <message>
            <source>A raster whose name shows it to be magnetics or gravity, such as TMI or Bouguer, also gives the usual filters. Magnetics are first reduced to the pole. Faults give their distance, their density and the distance to their intersections. The geological map gives its units and the distance to their contacts. Samples give a map of each ore metal, as far as they reach. With a geological map, each metal also gets its anomaly over the background of its rock unit.</source>
            <translation>名称表明是磁法或重力的栅格（如 TMI 或 Bouguer）还会生成常用的滤波结果。磁法数据先化极。断层生成距离、密度和到交点的距离。地质图生成地质单元和到接触带的距离。样品在其覆盖范围内生成每种成矿金属的分布图。有地质图时，每种金属还会得到相对于所在岩石单元背景的异常。</translation>
        </message>
        <message>
            <source>For other settings, use Filter grid, Vector evidence, Geochemistry and Krige one by one.</source>
            <translation>如需其他设置，请分别使用“网格滤波”“矢量证据”“地球化学”和“克里金估值”。</translation>
        </message>
        <message>
            <source>Faults</source>
            <translation>断层</translation>
        </message>
        <message>
            <source>Geological map</source>
            <translation>地质图</translation>
        </message>
        <message>
            <source>Its field of units</source>
            <translation>其地质单元字段</translation>
        </message>
        <message>
            <source>Rasters, such as geophysics</source>
            <translation>栅格，如物探数据</translation>
        </message>
        <message>
            <source>Geochemical samples</source>
            <translation>化探样品</translation>
        </message>
        <message>
            <source>Their elements (the ore metals, if none is chosen)</source>
            <translation>样品的元素（不选则为成矿金属）</translation>
        </message>
        <message>
            <source>Study area</source>
            <translation>研究区</translation>
        </message>
        <message>
            <source>Cell size, m (from the evidence, if not set)</source>
            <translation>像元大小，m（不设置则取自证据）</translation>
        </message>
        <message>
            <source>Known deposits, to leave out samples taken at them</source>
            <translation>已知矿床，用于剔除在矿床处采集的样品</translation>
        </message>
        <message>
            <source>Total magnetic field, if its name does not say so</source>
            <translation>总磁场（名称未表明时）</translation>
        </message>
        <message>
            <source>Gravity, if its name does not say so</source>
            <translation>重力（名称未表明时）</translation>
        </message>
        <message>
            <source>Inclination of the field, degrees (from the place, if not set)</source>
            <translation>磁倾角，度（不设置则由地点求得）</translation>
        </message>
        <message>
            <source>Its declination, degrees</source>
            <translation>磁偏角，度</translation>
        </message>
        <message>
            <source>Date of the magnetic survey, such as 1998</source>
            <translation>磁测日期，如 1998</translation>
        </message>
        <message>
            <source>Names of evidence that holds classes, or none (recognised, if empty)</source>
            <translation>类别型证据的名称，或 none（留空则自动识别）</translation>
        </message>
        <message>
            <source>Evidence rasters</source>
            <translation>证据栅格</translation>
        </message>
        <message>
            <source>Geochemistry</source>
            <translation>地球化学</translation>
        </message>
        <message>
            <source>Prepares soil, stream or rock samples for Krige: clean values, log-ratios, principal components and anomalies.</source>
            <translation>为“克里金估值”准备土壤、水系沉积物或岩石样品：清理后的数值、对数比、主成分和异常。</translation>
        </message>
        <message>
            <source>Values such as &amp;lt;0.5, negative limits and zeros count as below detection. Each element gets a centred log-ratio (_clr), and a class (_anomaly) of 1 or 2 where it is two or three robust deviations above its background. PC1 and onward are components of the log-ratios. Samples in degrees are projected, since kriging needs metres.</source>
            <translation>&amp;lt;0.5 之类的值、负的检出限和零均按低于检出限处理。每种元素得到中心化对数比（_clr）；高出背景两倍或三倍稳健标准差时，异常等级（_anomaly）为 1 或 2。PC1 及其后各列是对数比的主成分。经纬度坐标的样品会被投影，因为克里金需要以米为单位。</translation>
        </message>
        <message>
            <source>Give a geological map or a column of rock units, and each unit gets its own background. Give a column of surveys or further layers, and they are levelled to the largest survey by samples that lie close together (_levelled). Either adds a score (_z): the deviations above the background. Without them, one background serves all, and the anomalies may only map rocks or laboratories.</source>
            <translation>给出地质图或岩石单元列后，每个单元有各自的背景。给出测区列或更多图层后，将借助彼此邻近的样品把它们调平到最大的测区（_levelled）。两者都会增加一个得分（_z）：高出背景的标准差倍数。否则所有样品共用一个背景，异常可能只反映岩性或实验室。</translation>
        </message>
        <message>
            <source>Samples</source>
            <translation>样品</translation>
        </message>
        <message>
            <source>Elements (all, if none is chosen)</source>
            <translation>元素（未选择则为全部）</translation>
        </message>
        <message>
            <source>CRS, if the samples have none or are in degrees</source>
            <translation>坐标系（样品没有坐标系或为经纬度时填写）</translation>
        </message>
        <message>
            <source>Most principal components</source>
            <translation>最多主成分数</translation>
        </message>
        <message>
            <source>Geological map, for a background by rock unit</source>
            <translation>地质图，用于按岩石单元确定背景</translation>
        </message>
        <message>
            <source>Class raster of rock units, in place of the map</source>
            <translation>岩石单元的类别栅格，代替地质图</translation>
        </message>
        <message>
            <source>Column that names the rock unit, in place of the map</source>
            <translation>岩石单元所在的列，代替地质图</translation>
        </message>
        <message>
            <source>Column that names the survey, for levelling</source>
            <translation>测区所在的列，用于调平</translation>
        </message>
        <message>
            <source>Further surveys, to level and join</source>
            <translation>更多测区，用于调平与合并</translation>
        </message>
        <message>
            <source>Vector evidence</source>
            <translation>矢量证据</translation>
        </message>
        <message>
            <source>Turns faults, intrusions or a geological map into an evidence raster.</source>
            <translation>将断层、侵入体或地质图转换为证据栅格。</translation>
        </message>
        <message>
            <source>Distance is in metres to the nearest feature, and 0 inside a polygon. Density is km of line, or points, per km². Intersections and contacts give the distance to where lines cross or branch, and to where units of the field meet. Categories gives the field as classes.</source>
            <translation>distance 是到最近要素的距离（米），多边形内部为 0。density 是每 km² 的线长（km）或点数。intersections 和 contacts 分别是到线的交叉或分支处、到该字段各单元接触界线的距离。categories 将该字段作为类别输出。</translation>
        </message>
        <message>
            <source>Give a strike to use only the parts of faults or dykes that have it. A range runs clockwise, and a direction such as NW takes 22.5 degrees to each side. Separate several with commas.</source>
            <translation>给出走向后，只使用具有该走向的断层或岩墙段。范围按顺时针计，NW 之类的方向两侧各取 22.5 度。多个走向用逗号分隔。</translation>
        </message>
        <message>
            <source>Use one study area and cell size for all layers, and they share a grid. Layers in degrees or Web Mercator get an equal-area projection. Features outside the area still count, so do not clip them first.</source>
            <translation>所有图层使用同一研究区和像元大小，即可共用一个网格。以度为单位或采用 Web 墨卡托的图层会转为等面积投影。研究区外的要素仍然起作用，因此不要事先裁剪。</translation>
        </message>
        <message>
            <source>Mapping is most detailed where rock crops out and mines are, so a model may learn where geologists have been. Never make evidence from the known deposits themselves.</source>
            <translation>基岩出露处和矿山附近的填图最详细，模型可能只学到地质人员去过哪里。切勿用已知矿床本身制作证据。</translation>
        </message>
        <message>
            <source>Features</source>
            <translation>要素</translation>
        </message>
        <message>
            <source>Measure</source>
            <translation>度量</translation>
        </message>
        <message>
            <source>Field of units, for contacts and categories</source>
            <translation>地质单元字段，用于 contacts 和 categories</translation>
        </message>
        <message>
            <source>Cell size, m (a few hundred across, if not set)</source>
            <translation>像元大小（米；未设置则每边数百个像元）</translation>
        </message>
        <message>
            <source>Radius for density, m (a thirtieth of the map, if not set)</source>
            <translation>密度半径（米；未设置则为图幅的三十分之一）</translation>
        </message>
        <message>
            <source>CRS of the result</source>
            <translation>结果的坐标系</translation>
        </message>
        <message>
            <source>Name of the result, as evidence</source>
            <translation>结果作为证据的名称</translation>
        </message>
        <message>
            <source>Only these strikes, such as 020-070, 340-020 or NW</source>
            <translation>只用这些走向，如 020-070、340-020 或 NW</translation>
        </message>
        <message>
            <source>Geology</source>
            <translation>地质</translation>
        </message>
        <message>
            <source>3D view</source>
            <translation>三维视图</translation>
        </message>
        <message>
            <source>Writes holes, grade shells, targets, planned holes and the ground as one HTML file, which turns in any browser with no internet and no QGIS.</source>
            <translation>把钻孔、品位壳、靶区、设计孔和地表写入一个 HTML 文件，无需网络和 QGIS，即可在任何浏览器中旋转查看。</translation>
        </message>
        <message>
            <source>Give whichever of them you have. Holes are coloured by grade, or by a logged field. Each block raster gives see-through shells of the blocks that the holes support, or one shell for each of its classes. The cut-offs are for the first raster. Every part has a switch, and pointing at a hole or a target shows its values.</source>
            <translation>有哪些就提供哪些。钻孔按品位或编录字段着色。每个块体栅格生成有钻孔依据的块体的半透明壳，或为每个类别生成一个壳。边界品位用于第一个栅格。每个部分都有开关；指向钻孔或靶区即显示其数值。</translation>
        </message>
        <message>
            <source>Give the target solids, as an outline can only be stood upright. Of planned holes, only the chosen are drawn.</source>
            <translation>请提供靶区实体，因为轮廓只能竖直拉伸。设计孔只绘制被选中的。</translation>
        </message>
        <message>
            <source>The view takes up to 250,000 intervals or composites, and large shells are simplified. The file holds the names, positions and assays of the holes, so send it only to those who may see them.</source>
            <translation>视图最多容纳 250,000 个样段或组合样，大的壳会被简化。文件含有钻孔的名称、位置和化验结果，请只发给有权查看的人。</translation>
        </message>
        <message>
            <source>Desurveyed intervals or composites</source>
            <translation>已定位的区间或组合样</translation>
        </message>
        <message>
            <source>Colour the holes by</source>
            <translation>钻孔着色字段</translation>
        </message>
        <message>
            <source>Traces of all holes, assayed or not</source>
            <translation>所有钻孔的轨迹，不论有无化验</translation>
        </message>
        <message>
            <source>Cut-offs of the shells, as 2, 5 (the classes, if not set)</source>
            <translation>品位壳的边界品位，如 2, 5（不设则用图例分级）</translation>
        </message>
        <message>
            <source>Target solids, or their outlines</source>
            <translation>靶区实体或其轮廓</translation>
        </message>
        <message>
            <source>Planned holes</source>
            <translation>设计孔</translation>
        </message>
        <message>
            <source>Ground elevations</source>
            <translation>地表高程</translation>
        </message>
        <message>
            <source>Title</source>
            <translation>标题</translation>
        </message>
        <message>
            <source>Grade classes, as 1, 2, 5 (the project's, if not set)</source>
            <translation>品位分级，如 1, 2, 5（不设则用工程中的分级）</translation>
        </message>
        <message>
            <source>Figures</source>
            <translation>图件</translation>
        </message>
        <message>
            <source>Makes the figures of a technical report: a plan, serial sections, a long section of grade times thickness, and strip logs. Each page has a scale bar, legend, key plan and title.</source>
            <translation>制作技术报告的图件：平面图、系列剖面图、品位乘厚度的纵投影图和钻孔柱状图。每页都有比例尺、图例、索引图和标题。</translation>
        </message>
        <message>
            <source>Only the assays are needed. The direction and spacing of the sections come from the drilling. Each section shows the holes within half the spacing.</source>
            <translation>只需提供化验数据。剖面的方向和间距由钻孔确定。每条剖面显示半个间距以内的钻孔。</translation>
        </message>
        <message>
            <source>The pages are saved as one PDF, or as a PNG or SVG file each. They also join the project as a print layout, which you can edit and export again.</source>
            <translation>各页保存为一个 PDF，或每页一个 PNG 或 SVG 文件。它们还作为打印布局加入工程，可以编辑后再次导出。</translation>
        </message>
        <message>
            <source>Lengths of intercepts are along the hole. The long section suits a steep lens or vein. It says little about a flat body, and it lays parallel lenses over one another.</source>
            <translation>见矿段长度沿钻孔计算。纵投影图适合陡倾的透镜体或矿脉。它难以表现平缓的矿体，而且会使平行的矿体相互重叠。</translation>
        </message>
        <message>
            <source>Desurveyed assays, or composites</source>
            <translation>已测斜定位的化验样段，或组合样</translation>
        </message>
        <message>
            <source>Cut-off for intercepts (the middle class, if not set)</source>
            <translation>见矿段的边界品位（不设则取中间的分级）</translation>
        </message>
        <message>
            <source>Name of the project, for the title block</source>
            <translation>项目名称，用于图签</translation>
        </message>
        <message>
            <source>Desurveyed logs</source>
            <translation>已测斜定位的编录</translation>
        </message>
        <message>
            <source>Their column of rock types</source>
            <translation>其岩性列</translation>
        </message>
        <message>
            <source>Block raster</source>
            <translation>块体栅格</translation>
        </message>
        <message>
            <source>Domains, to outline</source>
            <translation>要勾绘轮廓的域</translation>
        </message>
        <message>
            <source>Most sections: those with the most metal are kept</source>
            <translation>剖面数上限：保留金属量最多的剖面</translation>
        </message>
        <message>
            <source>Holes for strip logs, or all, or none (the best three, if not set)</source>
            <translation>绘制柱状图的钻孔，或 all、none（不设则为最好的三个）</translation>
        </message>
        <message>
            <source>Paper</source>
            <translation>纸张</translation>
        </message>
        <message>
            <source>Azimuth of the sections, degrees (from the drilling, if not set)</source>
            <translation>剖面方位角，度（不设则由钻孔确定）</translation>
        </message>
        <message>
            <source>Spacing of the sections, in map units (from the drilling, if not set)</source>
            <translation>剖面间距，地图单位（不设则由钻孔确定）</translation>
        </message>
        <message>
            <source>Your own section lines</source>
            <translation>自定的剖面线</translation>
        </message>
        <message>
            <source>Scale of the sections, 1 to (the largest that fits, if not set)</source>
            <translation>剖面比例尺的分母（不设则取能放下的最大比例尺）</translation>
        </message>
        <message>
            <source>Separate QGIS project with the layout</source>
            <translation>含该布局的单独 QGIS 工程</translation>
        </message>
        <message>
            <source>Folder for the layout's layers (beside it, if not set)</source>
            <translation>布局图层的文件夹（不设则放在图件旁）</translation>
        </message>
        <message>
            <source>Number of pages</source>
            <translation>页数</translation>
        </message>
        <message>
            <source>Azimuth of the sections</source>
            <translation>剖面方位角</translation>
        </message>
        <message>
            <source>Spacing of the sections</source>
            <translation>剖面间距</translation>
        </message>
        <message>
            <source>Flag solids</source>
            <translation>实体标记</translation>
        </message>
        <message>
            <source>Marks the blocks whose centres lie inside closed wireframes, as a class raster.</source>
            <translation>标记中心位于封闭线框内的块体，输出类别栅格。</translation>
        </message>
        <message>
            <source>Give DXF, OBJ, STL, PLY, OMF, Surpac (.dtm) or GOCAD (.ts) files. Each file, layer or object is a class, and class 0 is outside. Where solids overlap, the smaller one counts. Pinholes are closed, and a wireframe with a larger opening is refused by name.</source>
            <translation>请输入 DXF、OBJ、STL、PLY、OMF、Surpac（.dtm）或 GOCAD（.ts）文件。每个文件、图层或对象为一类，0 类表示实体之外。实体重叠处以较小者为准。细小孔洞会被封闭；开口较大的线框将被拒绝并指出其名称。</translation>
        </message>
        <message>
            <source>Wireframes have no CRS: they must be in the template's, with z as elevation. A solid thinner than a block may be missed, so compare the volumes in the report.</source>
            <translation>线框没有坐标系：必须与模板的坐标系一致，且 z 为高程。比块体薄的实体可能被漏掉，请对比报告中的体积。</translation>
        </message>
        <message>
            <source>Wireframes</source>
            <translation>线框</translation>
        </message>
        <message>
            <source>Block raster whose grid to use</source>
            <translation>提供网格的块体栅格</translation>
        </message>
        <message>
            <source>CRS of the wireframes, if there is no block raster</source>
            <translation>线框的坐标系（没有块体栅格时填写）</translation>
        </message>
        <message>
            <source>Block size, if there is no block raster</source>
            <translation>块体尺寸（没有块体栅格时填写）</translation>
        </message>
        <message>
            <source>Solids to use, with semicolons between (all, if empty)</source>
            <translation>要使用的实体，以英文分号分隔（留空则为全部）</translation>
        </message>
        <message>
            <source>Solids</source>
            <translation>实体</translation>
        </message>
        <message>
            <source>Model domains</source>
            <translation>估值域建模</translation>
        </message>
        <message>
            <source>Models lithology, alteration or a grade shell in blocks, with the chance of each class.</source>
            <translation>在块体中建立岩性、蚀变或品位壳模型，并给出各类别的概率。</translation>
        </message>
        <message>
            <source>Give desurveyed logs and the column of classes, or assays and a cut-off for a shell whose classes are below and above. Each block takes its likeliest class, by indicator kriging along the local orientation of the geology. A lens that is thinner than a block keeps its volume. A dyke or a vein is joined from hole to hole, if four or more of its intercepts lie on a plane.</source>
            <translation>请输入已空间定位的编录及类别列；或输入化验数据和边界品位，生成类别为 below 和 above 的品位壳。沿地质体的局部产状做指示克里金，每个块体取最可能的类别。比块体薄的透镜体仍保持其体积。如果岩墙或矿脉有四个或更多的见矿段位于同一平面上，就会在钻孔之间连接起来。</translation>
        </message>
        <message>
            <source>Outlines overrule the holes in the blocks that they cross, and guide those nearby. Digitise them in the outlines layer that Section makes, around the whole of a body, and name their domain.</source>
            <translation>轮廓线穿过的块体以轮廓线为准，不再依从钻孔，附近的块体也受其引导。请在“剖面”生成的轮廓图层中圈出整个地质体，并注明所属的域。</translation>
        </message>
        <message>
            <source>The result can bound Krige, and serve as evidence: blind validation models it again without the held-out holes. With outlines, that score is not blind. The report shows which classes were lost between the holes.</source>
            <translation>结果可作为克里金估值的边界，也可作为证据：盲测时会去掉留出钻孔重新建模。使用轮廓线时，该得分不是盲测结果。报告显示哪些类别在钻孔之间丢失。</translation>
        </message>
        <message>
            <source>Desurveyed logs or assays</source>
            <translation>已定位的编录或化验数据</translation>
        </message>
        <message>
            <source>Field of classes, or of grades</source>
            <translation>类别字段或品位字段</translation>
        </message>
        <message>
            <source>Cut-off, for a grade shell</source>
            <translation>边界品位，用于品位壳</translation>
        </message>
        <message>
            <source>Outlines digitised on sections</source>
            <translation>在剖面上圈定的轮廓线</translation>
        </message>
        <message>
            <source>Variogram, to give a trend (fitted, if not set)</source>
            <translation>变差函数，用于给出趋势（未设置则自动拟合）</translation>
        </message>
        <message>
            <source>Chance that the class is right</source>
            <translation>类别正确的概率</translation>
        </message>
        <message>
            <source>Folder for the chance of each class</source>
            <translation>存放各类别概率的文件夹</translation>
        </message>
        <message>
            <source>Chance of each class</source>
            <translation>各类别的概率</translation>
        </message>
        <message>
            <source>Share of held-out core that is classed right</source>
            <translation>留出岩心中分类正确的比例</translation>
        </message>
        <message>
            <source>Section</source>
            <translation>剖面</translation>
        </message>
        <message>
            <source>Cuts a vertical slice through a block raster, with the nearby holes projected onto it.</source>
            <translation>对块体栅格切垂直剖面，并将附近的钻孔投影其上。</translation>
        </message>
        <message>
            <source>Give a line, which may bend, or click a start and an end. In the result, x is the distance along the line and y is the elevation, so the layers lie near the map's origin: use Zoom to Layer. The frame holds the traces, depths, logs, ground, domains, targets and planned holes.</source>
            <translation>给出一条线（可以转折），或点选起点和终点。结果中 x 是沿线距离，y 是高程，因此图层位于地图原点附近，请使用“缩放至图层”。图框中含有钻孔轨迹、深度、编录、地表、域、靶区和设计孔。</translation>
        </message>
        <message>
            <source>For a quick look, use Draw a section in the Orescope menu. For printed pages, use Figures.</source>
            <translation>如需快速查看，请使用 Orescope 菜单中的“绘制剖面”。如需打印，请使用“图件”。</translation>
        </message>
        <message>
            <source>To interpret the section, digitise polygons in the outlines layer, name their domain, and give that layer to Model domains.</source>
            <translation>要解释剖面，请在轮廓图层中绘制多边形，注明所属的域，再将该图层输入“估值域建模”。</translation>
        </message>
        <message>
            <source>A hole may lie up to half the width off the section, so it need not match the blocks behind it.</source>
            <translation>钻孔最多可偏离剖面半个走廊宽度，因此不一定与其后的块体吻合。</translation>
        </message>
        <message>
            <source>Line</source>
            <translation>剖面线</translation>
        </message>
        <message>
            <source>Start, if there is no line</source>
            <translation>起点（没有剖面线时填写）</translation>
        </message>
        <message>
            <source>End, if there is no line</source>
            <translation>终点（没有剖面线时填写）</translation>
        </message>
        <message>
            <source>Width of the corridor of holes (4 blocks, if not set)</source>
            <translation>钻孔投影走廊宽度（未设置则为 4 个块体）</translation>
        </message>
        <message>
            <source>Holes on section</source>
            <translation>剖面上的钻孔</translation>
        </message>
        <message>
            <source>Section frame</source>
            <translation>剖面图框</translation>
        </message>
        <message>
            <source>Section outlines</source>
            <translation>剖面轮廓线</translation>
        </message>
        <message>
            <source>Width of the corridor of holes</source>
            <translation>钻孔投影带的宽度</translation>
        </message>
        <message>
            <source>Getting started</source>
            <translation>入门</translation>
        </message>
        <message>
            <source>Example data</source>
            <translation>示例数据</translation>
        </message>
        <message>
            <source>Makes up data for every workflow, to try the tools on.</source>
            <translation>为每个工作流程生成虚构数据，用于试用各工具。</translation>
        </message>
        <message>
            <source>A porphyry copper deposit has collars, surveys, assays of six elements, and logs. Most holes test a main body. A few were placed over a deep body, and end in its halo. A target there shows how the tools work, and is no proof of their skill. The folder also gets the answer, which no real project has: the true bodies and a block raster of true ore (0.3% Cu or more). Its core has infrared spectra too.</source>
            <translation>斑岩铜矿示例有孔口、测斜、六种元素的化验和编录。多数钻孔控制主矿体。少数布置在深部矿体上方，终孔于其晕中。那里的靶区只演示工具的用法，不能证明其预测能力。文件夹中还有真实项目不会有的答案：真实矿体，以及真实矿石（Cu 不低于 0.3%）的块体栅格。其岩心还有红外光谱。</translation>
        </message>
        <message>
            <source>The files whose names start with lens are of a thin, folded zinc lens. It was sampled and logged only where it shows.</source>
            <translation>名称以 lens 开头的文件属于一个褶皱的薄锌矿透镜体，只在见矿处取样和编录。</translation>
        </message>
        <message>
            <source>Around them lie a district with faults, a geological map, an airborne survey and deposits; a spectrometer's folder with labels and an image; a terrain with mines; and past and planned blasts.</source>
            <translation>此外还有：一个含断层、地质图、航空测量和矿床的矿集区；一个带标签和图像的光谱仪文件夹；一块有矿山的地形；以及以往和计划的爆破。</translation>
        </message>
        <message>
            <source>A sample sheet has standards, blanks and duplicates, with three faults to find.</source>
            <translation>样品清单中有标准样、空白样和重复样，其中有三处问题待查出。</translation>
        </message>
        <message>
            <source>Holes</source>
            <translation>钻孔</translation>
        </message>
        <message>
            <source>Sample length, m</source>
            <translation>样长（米）</translation>
        </message>
        <message>
            <source>Size of the deposit, against the usual</source>
            <translation>矿床大小（相对于默认值的倍数）</translation>
        </message>
        <message>
            <source>Folder</source>
            <translation>文件夹</translation>
        </message>
        <message>
            <source>Assays</source>
            <translation>化验</translation>
        </message>
        <message>
            <source>Collars of the lens</source>
            <translation>透镜体的孔口</translation>
        </message>
        <message>
            <source>Surveys of the lens</source>
            <translation>透镜体的测斜</translation>
        </message>
        <message>
            <source>Assays of the lens</source>
            <translation>透镜体的化验</translation>
        </message>
        <message>
            <source>Logs of the lens</source>
            <translation>透镜体的编录</translation>
        </message>
        <message>
            <source>Units</source>
            <translation>地质单元</translation>
        </message>
        <message>
            <source>Deposits</source>
            <translation>矿床</translation>
        </message>
        <message>
            <source>District</source>
            <translation>矿集区</translation>
        </message>
        <message>
            <source>Spectra Labels</source>
            <translation>光谱标签</translation>
        </message>
        <message>
            <source>Mined Areas</source>
            <translation>已采区</translation>
        </message>
        <message>
            <source>Blasts</source>
            <translation>爆破</translation>
        </message>
        <message>
            <source>Planned Blasts</source>
            <translation>计划爆破</translation>
        </message>
        <message>
            <source>Spectra</source>
            <translation>光谱</translation>
        </message>
        <message>
            <source>Core spectra</source>
            <translation>岩心光谱</translation>
        </message>
        <message>
            <source>Hyperspectral image</source>
            <translation>高光谱影像</translation>
        </message>
        <message>
            <source>Terrain</source>
            <translation>地形</translation>
        </message>
        <message>
            <source>Terrain before mining</source>
            <translation>开采前的地形</translation>
        </message>
        <message>
            <source>Sample sheet</source>
            <translation>样品清单</translation>
        </message>
        <message>
            <source>Total magnetic field</source>
            <translation>总磁场</translation>
        </message>
        <message>
            <source>Potassium, thorium and uranium</source>
            <translation>钾、钍和铀</translation>
        </message>
        <message>
            <source>Set up the engine</source>
            <translation>安装计算引擎</translation>
        </message>
        <message>
            <source>Installs the libraries that Orescope computes with, apart from QGIS's own, and checks them on a small example. Run it once. An engine that is already up to date is only checked.</source>
            <translation>安装 Orescope 计算所需的库（与 QGIS 自带的库分开），并用一个小示例检查。只需运行一次。引擎已是最新时只做检查。</translation>
        </message>
        <message>
            <source>The download is about 500 MB, and includes Python if this computer has no suitable one. A run that is cancelled or fails resumes next time, and an earlier engine keeps working meanwhile.</source>
            <translation>下载量约 500 MB；本机没有合适的 Python 时也会一并下载。取消或失败后，下次可以继续，其间原有引擎照常可用。</translation>
        </message>
        <message>
            <source>QGIS's own proxy is used unless you give another. For a computer with no internet, keep the downloads on one of the same system, and carry that folder over.</source>
            <translation>除非另行指定，否则使用 QGIS 的代理设置。对于不能联网的电脑，请在系统相同的另一台电脑上保留下载文件，再把该文件夹拷贝过去。</translation>
        </message>
        <message>
            <source>On Linux, a mirror that lacks PyTorch's small build sends about 3 GB.</source>
            <translation>在 Linux 上，若镜像源没有 PyTorch 的精简版，下载量约为 3 GB。</translation>
        </message>
        <message>
            <source>Install again, even if an engine is there</source>
            <translation>即使已有引擎也重新安装</translation>
        </message>
        <message>
            <source>Package mirror</source>
            <translation>软件包镜像源</translation>
        </message>
        <message>
            <source>Proxy (as in QGIS's options, if empty)</source>
            <translation>代理（留空则使用 QGIS 选项中的设置）</translation>
        </message>
        <message>
            <source>Python to install with</source>
            <translation>用于安装的 Python</translation>
        </message>
        <message>
            <source>Keep the downloads in this folder</source>
            <translation>将下载文件保留在此文件夹</translation>
        </message>
        <message>
            <source>Install offline, from this folder of downloads</source>
            <translation>从此下载文件夹离线安装</translation>
        </message>
        <message>
            <source>Use this Python environment, and install nothing</source>
            <translation>使用此 Python 环境，不做任何安装</translation>
        </message>
        <message>
            <source>The engine's environment</source>
            <translation>引擎的环境</translation>
        </message>
        <message>
            <source>Prospectivity</source>
            <translation>成矿预测</translation>
        </message>
        <message>
            <source>Apply prospectivity</source>
            <translation>应用成矿预测模型</translation>
        </message>
        <message>
            <source>Scores evidence with a saved model: after new holes, or on other ground.</source>
            <translation>用已保存的模型为证据评分：适用于新增钻孔之后或其他地区。</translation>
        </message>
        <message>
            <source>Layers are matched to the model by name, in any order, and must be in the units that it was trained on. A block with missing evidence gets no score.</source>
            <translation>图层按名称与模型匹配，顺序不限，单位必须与训练时一致。缺少证据的块体没有得分。</translation>
        </message>
        <message>
            <source>The model's skill was measured where it was trained. On another deposit it may be far lower, above all where the evidence is marked as unfamiliar.</source>
            <translation>模型的预测能力是在训练区测得的。在其他矿床可能低得多，尤其是证据被标为超出训练范围的地方。</translation>
        </message>
        <message>
            <source>Uncertainty</source>
            <translation>不确定性</translation>
        </message>
        <message>
            <source>Unfamiliar evidence</source>
            <translation>超出训练范围的证据</translation>
        </message>
        <message>
            <source>Fuzzy overlay</source>
            <translation>模糊叠加</translation>
        </message>
        <message>
            <source>Scores ground from 0 to 1 by your own rules, where there are few deposits or none.</source>
            <translation>在矿床很少或没有矿床的地区，按您自己的规则给地段打 0 到 1 的分。</translation>
        </message>
        <message>
            <source>Write a rule for each layer, such as "gravity: high, weight 2", "fault_distance: small 2 km", "copper: linear p50 to p98" or "unit: granite = 1, other = 0.2". The memberships are high, low, linear, large, small and near, and p98 means the 98th percentile. A line such as "structure = or of fault_distance, contact_distance" makes a group. The operator joins the rest.</source>
            <translation>请为每个图层写一条规则，如 "gravity: high, weight 2"、"fault_distance: small 2 km"、"copper: linear p50 to p98" 或 "unit: granite = 1, other = 0.2"。隶属函数有 high、low、linear、large、small 和 near，p98 表示第 98 百分位数。"structure = or of fault_distance, contact_distance" 这样的一行构成一个组。其余部分由算子合并。</translation>
        </message>
        <message>
            <source>With no rules, high values and short distances count as favourable. The log shows the rules that were used, so that you can copy them and change them.</source>
            <translation>没有规则时，高值和短距离视为有利。日志会显示所用的规则，供您复制和修改。</translation>
        </message>
        <message>
            <source>Known deposits only judge the map. With none, it is untested, and its targets say so. With one to a few, you can ask for ground like theirs, and each is then left out in turn as a test. The sensitivity shows how far a cell's rank moves, in percentiles, as the weights are halved or doubled. A score is never the chance of a deposit.</source>
            <translation>已知矿床只用于评判图件。没有矿床时，图件未经检验，其靶区也会注明。有一个到几个矿床时，可以寻找与之相似的地段，并依次留出每个矿床进行检验。敏感度表示权重减半或加倍时像元排名变动多少个百分位。得分绝不是存在矿床的概率。</translation>
        </message>
        <message>
            <source>Rules, one on each line (chosen for you, if empty)</source>
            <translation>规则，每行一条（留空则自动选择）</translation>
        </message>
        <message>
            <source>Or a file of rules</source>
            <translation>或规则文件</translation>
        </message>
        <message>
            <source>Operator, for what the rules put in no group</source>
            <translation>算子，用于未归入任何组的规则</translation>
        </message>
        <message>
            <source>Gamma</source>
            <translation>伽马值</translation>
        </message>
        <message>
            <source>Known deposits</source>
            <translation>已知矿床</translation>
        </message>
        <message>
            <source>Find ground like these deposits, in place of rules</source>
            <translation>寻找与这些矿床相似的地段，代替规则</translation>
        </message>
        <message>
            <source>Score</source>
            <translation>得分</translation>
        </message>
        <message>
            <source>Sensitivity to weights</source>
            <translation>对权重的敏感度</translation>
        </message>
        <message>
            <source>Incomplete evidence</source>
            <translation>证据不全</translation>
        </message>
        <message>
            <source>AUC on the known deposits</source>
            <translation>已知矿床上的 AUC</translation>
        </message>
        <message>
            <source>Share of them in the best tenth</source>
            <translation>落在最优十分之一地段的矿床比例</translation>
        </message>
        <message>
            <source>Information value</source>
            <translation>信息量法</translation>
        </message>
        <message>
            <source>Scores each block by how strongly its markers go with known ore, and outlines a favourable zone. Give evidence rasters, and either known deposits or composites with a cut-off.</source>
            <translation>根据找矿标志与已知矿的关联程度为每个块体评分，并圈出有利区。输入证据栅格，以及已知矿床或带边界品位的组合样。</translation>
        </message>
        <message>
            <source>A marker's weight is log10 of its share of the ore over its share of the ground. Markers are classes of each evidence layer, or your own, such as: Cu_pct &amp;gt; 0.2; 20 &amp;lt;= Mo_ppm &amp;lt; 80; alteration = potassic. The threshold lies where the share of ore kept meets the share of ore in what is kept.</source>
            <translation>标志的权重是它在矿中所占比例与在全区所占比例之比的 log10。标志可以是各证据图层的分级，也可自定义，如：Cu_pct &amp;gt; 0.2; 20 &amp;lt;= Mo_ppm &amp;lt; 80; alteration = potassic。阈值取在矿的保留比例与保留部分的含矿比例相等之处。</translation>
        </message>
        <message>
            <source>The AUC comes from held-out holes or blocks of ground. Layers that say the same thing count twice, so the score ranks ground but is not a probability.</source>
            <translation>AUC 来自留出的钻孔或区块。含义相同的图层会被重复计算，因此得分只用于排序，不是概率。</translation>
        </message>
        <message>
            <source>Composites, or known deposits</source>
            <translation>组合样或已知矿床</translation>
        </message>
        <message>
            <source>Grade field, for composites</source>
            <translation>品位字段，用于组合样</translation>
        </message>
        <message>
            <source>Cut-off: ore has this grade or more</source>
            <translation>边界品位：不低于此品位即为矿</translation>
        </message>
        <message>
            <source>Raster of known ore (1) and other ground (0), in place of points</source>
            <translation>已知矿（1）与其他区域（0）的栅格，代替点数据</translation>
        </message>
        <message>
            <source>Markers, with semicolons between (automatic, if empty)</source>
            <translation>找矿标志，以英文分号分隔（留空则自动生成）</translation>
        </message>
        <message>
            <source>Automatic classes for each layer</source>
            <translation>每个图层的自动分级数</translation>
        </message>
        <message>
            <source>Threshold of the favourable zone</source>
            <translation>有利区的阈值</translation>
        </message>
        <message>
            <source>Hold out</source>
            <translation>留出方式</translation>
        </message>
        <message>
            <source>Width of a held-out block, m</source>
            <translation>留出区块的宽度（米）</translation>
        </message>
        <message>
            <source>Evidence that Krige did not make owes nothing to these holes</source>
            <translation>非“克里金估值”生成的证据与这些钻孔无关</translation>
        </message>
        <message>
            <source>Cover or outcrop as polygons, or exploration as points</source>
            <translation>覆盖层或露头（面），或勘查工程（点）</translation>
        </message>
        <message>
            <source>Cover or exploration effort as a raster</source>
            <translation>覆盖层或勘查程度（栅格）</translation>
        </message>
        <message>
            <source>Year of discovery, to validate by date</source>
            <translation>发现年份，用于按日期验证</translation>
        </message>
        <message>
            <source>Last year to learn from (leaves 30% to test, if not set)</source>
            <translation>用于学习的最后年份（不设置则留出 30% 检验）</translation>
        </message>
        <message>
            <source>With no layer of cover, find it in the evidence by name</source>
            <translation>未给出覆盖层时，按名称在证据图层中查找</translation>
        </message>
        <message>
            <source>Favourable zone</source>
            <translation>有利区</translation>
        </message>
        <message>
            <source>Information value weights</source>
            <translation>信息量权重</translation>
        </message>
        <message>
            <source>AUC on held-out ground</source>
            <translation>留出区域上的 AUC</translation>
        </message>
        <message>
            <source>Whether the AUC is blind</source>
            <translation>AUC 是否为盲测</translation>
        </message>
        <message>
            <source>AUC on the ground that was learned from (not blind)</source>
            <translation>训练区域上的 AUC（非盲测）</translation>
        </message>
        <message>
            <source>Threshold</source>
            <translation>阈值</translation>
        </message>
        <message>
            <source>AUC far from known deposits</source>
            <translation>远离已知矿床处的 AUC</translation>
        </message>
        <message>
            <source>AUC in the least explored ground</source>
            <translation>勘查程度最低地段的 AUC</translation>
        </message>
        <message>
            <source>Plan holes</source>
            <translation>设计钻孔</translation>
        </message>
        <message>
            <source>Designs a drilling programme for a budget, from a simulation of the grade.</source>
            <translation>根据品位模拟，按预算设计钻探方案。</translation>
        </message>
        <message>
            <source>To discover, it seeks the most ore away from the ore that is already known. To define, it seeks the greatest fall in the range of the tonnes. Holes are chosen together, so that two do not test the same ground, and none twins an old one.</source>
            <translation>以找矿为目标时，寻求远离已知矿体的最多矿石。以控制矿量为目标时，寻求矿石量区间的最大缩减。各孔统筹选择，不会有两个孔验证同一地段，也不会与老孔重复。</translation>
        </message>
        <message>
            <source>Each hole has its collar, azimuth, dip and length, its chance of ore, and the depth, length and grade of ore to expect, with 80% ranges. It keeps clear of all the holes that Desurvey was given, assayed or not. If the composites come from elsewhere, give the traces.</source>
            <translation>每个钻孔都给出孔口、方位角、倾角、孔深、见矿概率，以及预计的见矿深度、长度和品位，并附 80% 区间。设计孔会避开“钻孔轨迹计算”中输入的所有钻孔，不论有无化验。如果组合样来自别处，请输入钻孔轨迹。</translation>
        </message>
        <message>
            <source>Your own holes may be 3D lines, or a collar table with azimuths, dips and lengths. All of them are assessed and ranked. They are held only to the limits of the rig that you set.</source>
            <translation>您自己的钻孔可以是三维线，也可以是带方位角、倾角和孔深的孔口表。所有钻孔都会被评价和排序。它们只受您设定的钻机限制约束。</translation>
        </message>
        <message>
            <source>The report replays past drilling, to show how such a choice would have fared. The plan extends the ore that holes have shown. It cannot find a body that no hole has touched.</source>
            <translation>报告会重演以往的钻探，说明这样选孔的效果。方案是对已见矿体的追索，不能发现从未被钻孔触及的矿体。</translation>
        </message>
        <message>
            <source>Budget, m of drilling</source>
            <translation>预算，钻探米数</translation>
        </message>
        <message>
            <source>Aim: find new ore, or define the tonnes</source>
            <translation>目标：寻找新矿，或控制矿量</translation>
        </message>
        <message>
            <source>Targets to keep to</source>
            <translation>限定的靶区</translation>
        </message>
        <message>
            <source>Your own holes to choose among</source>
            <translation>供挑选的自定钻孔</translation>
        </message>
        <message>
            <source>Pads or underground workings</source>
            <translation>钻场或地下坑道</translation>
        </message>
        <message>
            <source>No-go areas</source>
            <translation>禁入区</translation>
        </message>
        <message>
            <source>Points to pierce, with one hole each</source>
            <translation>要穿过的点，每点一个孔</translation>
        </message>
        <message>
            <source>Steepest dip, negative down</source>
            <translation>最陡倾角，向下为负</translation>
        </message>
        <message>
            <source>Flattest dip (-45 from the surface, if not set)</source>
            <translation>最缓倾角（不设则地表孔为 -45）</translation>
        </message>
        <message>
            <source>Longest hole, m (1,000, if not set)</source>
            <translation>最大孔深，米（不设则为 1,000）</translation>
        </message>
        <message>
            <source>Clearance from other holes, m (10, if not set)</source>
            <translation>与其他钻孔的最小间距，米（不设则为 10）</translation>
        </message>
        <message>
            <source>Least angle to a lens, degrees</source>
            <translation>与透镜体的最小夹角，度</translation>
        </message>
        <message>
            <source>Cost of a pad, in m of drilling</source>
            <translation>一个钻场的费用，折合钻探米数</translation>
        </message>
        <message>
            <source>Let holes drift as the old ones did</source>
            <translation>让钻孔像老孔那样偏斜</translation>
        </message>
        <message>
            <source>Ore is new this far from known ore, m (the hole spacing, if not set)</source>
            <translation>距已知矿多远算新矿，米（不设则为孔距）</translation>
        </message>
        <message>
            <source>Old collars with dates, for the replay</source>
            <translation>带日期的老孔孔口，用于重演</translation>
        </message>
        <message>
            <source>Their date, if it is not recognised</source>
            <translation>其日期列（无法识别时）</translation>
        </message>
        <message>
            <source>Domains, as hard boundaries</source>
            <translation>域，作为硬边界</translation>
        </message>
        <message>
            <source>Sheet for the driller</source>
            <translation>钻探施工单</translation>
        </message>
        <message>
            <source>Number of holes chosen</source>
            <translation>选中的钻孔数</translation>
        </message>
        <message>
            <source>Their length, m</source>
            <translation>其总长度，米</translation>
        </message>
        <message>
            <source>Ore to expect in them, m</source>
            <translation>其中预期的见矿长度，米</translation>
        </message>
        <message>
            <source>Rank ground</source>
            <translation>地段排序</translation>
        </message>
        <message>
            <source>Makes a map of prospectivity by the method that suits the number of known deposits.</source>
            <translation>按已知矿床的数量选用合适的方法，生成成矿预测图。</translation>
        </message>
        <message>
            <source>With 15 deposits or more, in at least 5 camps, it trains a model as Train prospectivity does. With fewer, it finds ground like them. With none, it favours high values and short distances, and the map is marked as untested. If you give rules, it uses those, and deposits only judge them. See Fuzzy overlay for how to write rules.</source>
            <translation>有至少 15 个矿床且分布在至少 5 个矿田时，像“训练成矿预测模型”那样训练模型。矿床较少时，寻找与之相似的地段。没有矿床时，以高值和短距离为有利，图件标为未经检验。如果给出规则，则使用规则，矿床只用于评判。规则的写法见“模糊叠加”。</translation>
        </message>
        <message>
            <source>Deposits are found where rock crops out. A map that learns from deposits allows for that. Give it a layer of cover, or it looks for units such as alluvium in the geological map. For a map from rules, the uncertainty is how far a cell's rank depends on the weights, and the unfamiliar ground is where a layer is missing.</source>
            <translation>矿床多在基岩出露处被发现。从矿床学习的预测图会考虑这一点。请输入覆盖层；否则工具会在地质图中查找冲积层等单元。对于按规则生成的图，不确定性表示单元的排名在多大程度上取决于权重，陌生地段则是缺少某个图层的地方。</translation>
        </message>
        <message>
            <source>AUC on deposits that the map has not seen</source>
            <translation>图件未见过的矿床上的 AUC</translation>
        </message>
        <message>
            <source>The method that was chosen</source>
            <translation>所选的方法</translation>
        </message>
        <message>
            <source>Targets</source>
            <translation>靶区</translation>
        </message>
        <message>
            <source>Outlines and ranks the ground where a hole is more likely than not to cut ore.</source>
            <translation>圈定钻孔见矿可能性超过一半的地段，并排序。</translation>
        </message>
        <message>
            <source>That chance comes from the score's blind test. Barren ground gives no targets, and nor does a score with no skill. Ground farther from samples than skill was shown is not ranked.</source>
            <translation>该概率来自得分的盲测。无矿地段不产生靶区，没有预测能力的得分也不产生靶区。离样品远于已证实有预测能力的距离的地段不参与排序。</translation>
        </message>
        <message>
            <source>On a regional map, targets are the peaks of the best 5% of the ground, if held-out deposits gathered there. Each is small enough to peg, and has its latitude and longitude. A score that no deposit has judged gives targets that are marked as untested, and that carry no chance.</source>
            <translation>在区域图上，如果留出的矿床集中在最优的 5% 地段，靶区就是这些地段的峰值。每个靶区都小到可以申请矿权，并附有经纬度。未经矿床评判的得分所给出的靶区标为未经检验，且不附概率。</translation>
        </message>
        <message>
            <source>Drilled and undrilled ground are separate targets. Known ore holds ore samples, and drilled ground holds none. Undrilled ground is an extension if it joins known ore, and otherwise new. Give the traces, so that holes with no assays count as drilled too.</source>
            <translation>已钻探和未钻探的地段是不同的靶区。已知矿含有矿石样品，已钻探地段则没有。未钻探地段若与已知矿相连则为延伸，否则为新靶区。请输入钻孔轨迹，使没有化验的钻孔也算作已钻探。</translation>
        </message>
        <message>
            <source>Each target has its chance, the tonnes and grade of ore to expect, and the blind AUC over its whole body. These guide drilling, and are not a mineral resource. With the model and its evidence, a target also gets its uncertainty and the three layers that lift it most.</source>
            <translation>每个靶区给出见矿概率、预期的矿石量和品位，以及整个靶区的盲测 AUC。这些用于指导钻探，不是矿产资源量。输入模型及其证据后，靶区还会给出不确定性和贡献最大的三个图层。</translation>
        </message>
        <message>
            <source>The targets are outlines in plan. From a block raster, the solids are the same targets in their true shape, for QGIS's 3D view and for the 3D view tool.</source>
            <translation>靶区是平面上的轮廓。对于块体栅格，实体是同一批靶区的真实形状，供 QGIS 的三维视图和“三维视图”工具使用。</translation>
        </message>
        <message>
            <source>Model, for uncertainty and reasons</source>
            <translation>模型，用于给出不确定性和依据</translation>
        </message>
        <message>
            <source>Take this best share of the blocks, %, whatever its chance</source>
            <translation>不论概率高低，取得分最高的这一比例的块体，%</translation>
        </message>
        <message>
            <source>Take ground from this score up instead</source>
            <translation>改为取不低于此得分的地段</translation>
        </message>
        <message>
            <source>Fewest blocks in a target</source>
            <translation>靶区的最少块体数</translation>
        </message>
        <message>
            <source>Most targets</source>
            <translation>最多靶区数</translation>
        </message>
        <message>
            <source>Largest target on a regional map, km²</source>
            <translation>区域图上靶区的最大面积，km²</translation>
        </message>
        <message>
            <source>Target solids</source>
            <translation>靶区实体</translation>
        </message>
        <message>
            <source>Number of targets</source>
            <translation>靶区数</translation>
        </message>
        <message>
            <source>Train prospectivity</source>
            <translation>训练成矿预测模型</translation>
        </message>
        <message>
            <source>Learns where ore lies from evidence rasters, and tests that on ground that it has not seen.</source>
            <translation>从证据栅格中学习矿的分布，并在未见过的区域上检验。</translation>
        </message>
        <message>
            <source>Give composites with a grade and a cut-off, known deposits as points or polygons, or a raster of ore. Ground with no known deposit is not taken as barren, so such a score ranks ground but is not a chance. Rasters on other grids are aligned to the first.</source>
            <translation>输入带品位和边界品位的组合样、点状或面状的已知矿床，或矿体栅格。没有已知矿床的区域不被视为无矿，因此这类得分只用于排序，不是概率。其他网格上的栅格会对齐到第一个栅格。</translation>
        </message>
        <message>
            <source>Deposits are found where rock crops out and where people drill. Give a layer of cover, or the collars, and the map learns the geology instead of those places. With years of discovery, it learns from the earlier deposits and is tested on the later ones.</source>
            <translation>矿床多发现于基岩出露处和有人钻探的地方。给出覆盖层图层或孔口后，图件学习的是地质条件而不是这些地点。有发现年份时，它从较早的矿床学习，并用较晚的矿床检验。</translation>
        </message>
        <message>
            <source>Auto takes consensus for deposits on a map, which averages three cautious learners. Otherwise it takes pso_cnn, in which a network tuned by a particle swarm reads each block's surroundings, and corrects the kriged grade or a simpler model. The paper method is the network of Luo and others. The ensemble averages forest, xgboost and logistic.</source>
            <translation>对于平面图上的矿床，auto 采用 consensus，即三个保守学习器的平均。其他情况采用 pso_cnn：由粒子群调优的网络读取每个块体的周围，并修正克里金品位或较简单的模型。paper 方法是 Luo 等人的网络。ensemble 是 forest、xgboost 和 logistic 的平均。</translation>
        </message>
        <message>
            <source>Each fold kriges the evidence again without its held-out holes. Other 3D evidence may hold what those holes know, so the score is then called not blind. Read the report's first sentence: it says whether the model beat simple baselines. No score finds ore of a kind that it never met.</source>
            <translation>每一折都会去掉留出钻孔，重新对证据做克里金。其他三维证据可能含有这些钻孔的信息，此时评分会注明不是盲测。请阅读报告的第一句：它说明模型是否优于简单基线。任何得分都找不到从未见过的矿化类型。</translation>
        </message>
        <message>
            <source>Size, to weigh larger deposits more</source>
            <translation>规模，使较大的矿床权重更高</translation>
        </message>
        <message>
            <source>Use nearness to known deposits as evidence</source>
            <translation>把与已知矿床的距离用作证据</translation>
        </message>
        <message>
            <source>AUC of kriging alone, or else of the best baseline</source>
            <translation>仅用克里金的 AUC，否则为最佳基线的 AUC</translation>
        </message>
        <message>
            <source>AUC of distance to known ore</source>
            <translation>到已知矿距离的 AUC</translation>
        </message>
        <message>
            <source>AUC of information value</source>
            <translation>信息量法的 AUC</translation>
        </message>
        <message>
            <source>AUC on a random split (not blind)</source>
            <translation>随机划分的 AUC（非盲测）</translation>
        </message>
        <message>
            <source>Share of held-out ore in the best tenth</source>
            <translation>得分前十分之一所含留出矿的比例</translation>
        </message>
        <message>
            <source>Weights of evidence</source>
            <translation>证据权法</translation>
        </message>
        <message>
            <source>Updates the prior chance of a deposit with a weight for each evidence layer, by Bayes' rule. Give evidence rasters and known deposits. The result is a raster of posterior chance.</source>
            <translation>按贝叶斯法则，用各证据图层的权重更新矿床的先验概率。输入证据栅格和已知矿床，结果为后验概率栅格。</translation>
        </message>
        <message>
            <source>Classes get a weight each. A measurement, such as distance to faults, is accumulated from its better end, and cut in two where its studentised contrast is highest. The table lists W+, W- and the contrast of every class, in natural logarithms.</source>
            <translation>每个类别各有一个权重。到断层的距离等连续量从较有利的一端累计，并在学生化对比度最高处一分为二。表中列出每个类别的 W+、W- 和对比度，均为自然对数。</translation>
        </message>
        <message>
            <source>By default a cell is the unit, and counts once. With a unit area, every deposit counts, and the posterior is the chance of one in that area.</source>
            <translation>默认以像元为单位，每个像元只计一次。给定单位面积时，每个矿床都计入，后验概率是该面积内存在矿床的概率。</translation>
        </message>
        <message>
            <source>Layers that repeat each other, such as fault density and distance to faults, would be counted twice. So each layer's weights are scaled by a factor from logistic regression, and the map then predicts as many deposits as are known. Binary layers with a unit area are the textbook form, so their weights are added as they are, unless you set the correction to logistic.</source>
            <translation>相互重复的图层（如断层密度和到断层的距离）会被重复计算。因此每个图层的权重都乘以由逻辑回归得到的系数，使图上预测的矿床数与已知数相等。二值图层加单元面积是教科书的形式，所以其权重直接相加，除非把校正设为 logistic。</translation>
        </message>
        <message>
            <source>Unit area, km² (one cell, if not set)</source>
            <translation>单位面积（km²；未设置则为一个像元）</translation>
        </message>
        <message>
            <source>Names of evidence that favours ore where it is low</source>
            <translation>数值越低越有利成矿的证据名称</translation>
        </message>
        <message>
            <source>Names of evidence that favours ore where it is high</source>
            <translation>数值越高越有利成矿的证据名称</translation>
        </message>
        <message>
            <source>Correct for dependent layers (auto: unless all are binary, with a unit area)</source>
            <translation>校正相互依赖的图层（auto：除非全为二值图层且设置了单元面积）</translation>
        </message>
        <message>
            <source>Posterior</source>
            <translation>后验概率</translation>
        </message>
        <message>
            <source>Posterior deviation</source>
            <translation>后验概率标准差</translation>
        </message>
        <message>
            <source>Deposits known over deposits predicted</source>
            <translation>已知矿床数与预测矿床数之比</translation>
        </message>
        <message>
            <source>Agterberg-Cheng test of independence</source>
            <translation>Agterberg-Cheng 独立性检验</translation>
        </message>
        <message>
            <source>Deposits known over those that uncorrected weights predict</source>
            <translation>已知矿床数与未校正权重所预测矿床数之比</translation>
        </message>
        <message>
            <source>Ready-made models</source>
            <translation>现成流程</translation>
        </message>
        <message>
            <source>Drillholes to plan</source>
            <translation>从钻孔到钻探方案</translation>
        </message>
        <message>
            <source>Runs the chain from raw tables to a drilling plan: desurvey, composite, simulate the grade, and choose the holes that return the most for the budget.</source>
            <translation>运行从原始表格到钻探方案的完整流程：测斜定位、样品组合、模拟品位，并选出在预算内收益最大的钻孔。</translation>
        </message>
        <message>
            <source>Give the collar, survey and assay tables, the grade that defines ore, its cut-off and the budget. Give the ground as a raster or as a mesh, or else it is taken from the collars.</source>
            <translation>请提供孔口表、测斜表和化验表、界定矿石的品位及其边界品位，以及预算。地表可以是栅格或网格面；不提供则由孔口求得。</translation>
        </message>
        <message>
            <source>Read the import report for rows that were left out, the simulation report for the range of the tonnes, and the plan's report for each hole and for how far to trust it.</source>
            <translation>导入报告说明哪些行被舍弃，模拟报告给出矿石量的区间，方案报告说明每个钻孔以及方案的可信程度。</translation>
        </message>
        <message>
            <source>Every other setting is at its default. To change one, run the tools one by one, or open this model from the plugin's resources folder in the model designer.</source>
            <translation>其他设置均为默认值。如需修改，请逐个运行各工具，或在模型设计器中打开插件 resources 文件夹里的此模型。</translation>
        </message>
        <message>
            <source>CRS, unless the collars have one</source>
            <translation>坐标系（孔口已有坐标系则不填）</translation>
        </message>
        <message>
            <source>Composite length</source>
            <translation>组合样长度</translation>
        </message>
        <message>
            <source>Import report</source>
            <translation>导入报告</translation>
        </message>
        <message>
            <source>Traces</source>
            <translation>轨迹</translation>
        </message>
        <message>
            <source>Sheet</source>
            <translation>施工单</translation>
        </message>
        <message>
            <source>Simulation</source>
            <translation>模拟结果</translation>
        </message>
        <message>
            <source>Simulation report</source>
            <translation>模拟报告</translation>
        </message>
        <message>
            <source>Tonnage</source>
            <translation>吨位</translation>
        </message>
        <message>
            <source>Drillholes to targets</source>
            <translation>从钻孔到靶区</translation>
        </message>
        <message>
            <source>Runs the whole chain: desurvey, composite, krige, validate the blocks, count their tonnes, train prospectivity and rank targets.</source>
            <translation>运行完整流程：钻孔轨迹计算、样品组合、克里金估值、块体验证、吨位统计、成矿预测训练和靶区排序。</translation>
        </message>
        <message>
            <source>Give the collar, survey and assay tables, the grade that defines ore and its cut-off. Other elements that you choose are kriged too, counted in the ore, and used as evidence. Give the ground as a raster or as a mesh, or else it is taken from the collars.</source>
            <translation>请提供孔口表、测斜表和化验表，以及用于界定矿石的品位和边界品位。所选的其他元素也会进行克里金估值、计入矿石，并用作证据。地表可用栅格或网格面给出，否则取自孔口。</translation>
        </message>
        <message>
            <source>Logs are modelled as rock types. These are evidence for the targets, and divide the tonnes in the report. They are not hard boundaries for the grades.</source>
            <translation>编录数据会建成岩性模型。岩性是靶区的证据，也用于在报告中划分吨位，但不作为品位的硬边界。</translation>
        </message>
        <message>
            <source>Read the import report for rows that were left out, the validation report for how far to trust the tonnes, and the prospectivity report for how far to trust the targets.</source>
            <translation>未导入的行见导入报告，吨位的可信程度见验证报告，靶区的可信程度见成矿预测报告。</translation>
        </message>
        <message>
            <source>Other elements</source>
            <translation>其他元素</translation>
        </message>
        <message>
            <source>Logs</source>
            <translation>编录</translation>
        </message>
        <message>
            <source>Their field of rock types</source>
            <translation>其中的岩性字段</translation>
        </message>
        <message>
            <source>Tonnage report</source>
            <translation>吨位报告</translation>
        </message>
        <message>
            <source>Blocks</source>
            <translation>块体</translation>
        </message>
        <message>
            <source>Kriging report</source>
            <translation>克里金报告</translation>
        </message>
        <message>
            <source>Logs report</source>
            <translation>编录报告</translation>
        </message>
        <message>
            <source>Geology report</source>
            <translation>地质报告</translation>
        </message>
        <message>
            <source>Targets report</source>
            <translation>靶区报告</translation>
        </message>
        <message>
            <source>Unfamiliar</source>
            <translation>超出训练范围</translation>
        </message>
        <message>
            <source>Validation report</source>
            <translation>验证报告</translation>
        </message>
        <message>
            <source>Maps to targets</source>
            <translation>从图件到靶区</translation>
        </message>
        <message>
            <source>Goes from whatever you have of a region to targets. Give any of rasters, faults, a geological map and geochemical samples, in any CRS. Magnetics and gravity are filtered for you, if their names show what they are.</source>
            <translation>从某一地区的现有资料直接得到靶区。可给出栅格、断层、地质图和化探样品中的任意几种，坐标系不限。如果名称表明是磁法或重力数据，会自动滤波。</translation>
        </message>
        <message>
            <source>With 15 known deposits or more, a model learns from them. With fewer, the map shows ground like them. With none, it favours high values and short distances, and its targets are marked as untested. If you give rules, as in Fuzzy overlay, the map follows those, and deposits only judge it. Give a layer of cover if you have one, so that a model does not merely learn where rock crops out.</source>
            <translation>有至少 15 个已知矿床时，模型从中学习。矿床较少时，图件显示与之相似的地段。没有矿床时，以高值和短距离为有利，靶区标为未经检验。如果像“模糊叠加”那样给出规则，图件就按规则生成，矿床只用于评判。如有覆盖层图层请一并给出，以免模型只学到基岩出露的位置。</translation>
        </message>
        <message>
            <source>Read the report's first sentence: it says how far to trust the map. A map with no skill gives no targets.</source>
            <translation>请阅读报告的第一句话：它说明图件的可信程度。没有预测能力的图件不产生靶区。</translation>
        </message>
        <message>
            <source>Largest target, km²</source>
            <translation>靶区的最大面积，km²</translation>
        </message>
        <message>
            <source>Evidence folder</source>
            <translation>证据文件夹</translation>
        </message>
        <message>
            <source>Spectra to alteration</source>
            <translation>从光谱到蚀变</translation>
        </message>
        <message>
            <source>Goes from spectra of core or chips to a model of the alteration in 3D. It names the minerals in each spectrum, places them down the holes, models the main mineral group as domains, and kriges one scalar.</source>
            <translation>从岩心或岩屑的光谱得到三维蚀变模型。它识别每条光谱中的矿物，将其定位到钻孔中，把主要矿物族建成地质域，并对一个光谱参数进行克里金估值。</translation>
        </message>
        <message>
            <source>The spectra need a hole and a depth. Give the layer from Import spectra, or a table with a column for each wavelength. No training data are needed. The scalar is any numeric field of Identify minerals, such as position_2200, white_mica_crystallinity or chlorite_weight.</source>
            <translation>光谱需要有孔号和深度。请给出“导入光谱”生成的图层，或每个波长一列的表格。不需要训练数据。光谱参数可以是“识别矿物”的任一数值字段，如 position_2200、white_mica_crystallinity 或 chlorite_weight。</translation>
        </message>
        <message>
            <source>The scalar is kriged within each domain, so the wavelength of a white mica does not spread into kaolin, or into rock that has none. The reports of the domains and of the kriging say how well held-out holes were predicted.</source>
            <translation>光谱参数在每个域内分别估值，因此白云母的波长不会扩散到高岭土或不含白云母的岩石中。地质域和克里金的报告会说明对留出钻孔的预测效果。</translation>
        </message>
        <message>
            <source>Spectra, with hole and depth</source>
            <translation>光谱，含孔号和深度</translation>
        </message>
        <message>
            <source>Scalar to krige</source>
            <translation>要估值的光谱参数</translation>
        </message>
        <message>
            <source>Your own reference spectra</source>
            <translation>您自己的参考光谱</translation>
        </message>
        <message>
            <source>Minerals</source>
            <translation>矿物</translation>
        </message>
        <message>
            <source>Minerals report</source>
            <translation>矿物报告</translation>
        </message>
        <message>
            <source>Alteration</source>
            <translation>蚀变</translation>
        </message>
        <message>
            <source>Alteration report</source>
            <translation>蚀变报告</translation>
        </message>
        <message>
            <source>Spectra to lithology</source>
            <translation>从光谱到岩性</translation>
        </message>
        <message>
            <source>Reads a spectrometer's folder, learns from the readings that you have labelled, and names the rest.</source>
            <translation>读取光谱仪的文件夹，从已加标签的测量中学习，并为其余测量定名。</translation>
        </message>
        <message>
            <source>The table of labels needs a column of the readings' names and one of their rocks. If a rock was read more than once, it needs a column called specimen too. Read the report's first sentence: it says how often the model is right on specimens that it has not seen.</source>
            <translation>标签表需要一列测量名称和一列岩石名称。若同一块岩石测量了多次，还需要名为 specimen 的列。请阅读报告的第一句：它说明模型在未见过的标本上的正确率。</translation>
        </message>
        <message>
            <source>Folder of spectra, or one file's path</source>
            <translation>光谱文件夹，或单个文件的路径</translation>
        </message>
        <message>
            <source>Table of labels</source>
            <translation>标签表</translation>
        </message>
        <message>
            <source>Its field of classes</source>
            <translation>其类别字段</translation>
        </message>
        <message>
            <source>Lithology</source>
            <translation>岩性</translation>
        </message>
        <message>
            <source>Terrain to areas</source>
            <translation>从地形到采区</translation>
        </message>
        <message>
            <source>Learns what known mining areas look like on a DEM, and maps ground like them.</source>
            <translation>学习已知采区在 DEM 上的形态，并圈出与之相似的区域。</translation>
        </message>
        <message>
            <source>Ground of the study area that is not outlined counts as not mined, so keep that area to where all mines are known. The result shows ground that has been worked, not where ore is. Ground that is unlike the study area is marked as unfamiliar, and has no score.</source>
            <translation>研究区内未圈出的地段视为未开采，因此请把研究区限制在所有矿山均已知的范围内。结果显示的是已开采的地段，而不是矿石所在。与研究区不同的地段标为陌生，且没有得分。</translation>
        </message>
        <message>
            <source>Elevations or depths</source>
            <translation>高程或水深</translation>
        </message>
        <message>
            <source>Known mining areas</source>
            <translation>已知采区</translation>
        </message>
        <message>
            <source>Areas</source>
            <translation>区域</translation>
        </message>
        <message>
            <source>Classify image</source>
            <translation>影像分类</translation>
        </message>
        <message>
            <source>Maps a hyperspectral or multispectral reflectance image with a lithology model.</source>
            <translation>用岩性模型对高光谱或多光谱反射率影像填图。</translation>
        </message>
        <message>
            <source>It writes a class for each pixel, and the confidence in it. These, and each class's probability, can serve as evidence for prospectivity. A model from a spectrometer is refitted on the image's bands and noise, and the log gives the accuracy that is left.</source>
            <translation>输出每个像元的类别及其置信度。它们和各类别的概率都可作为成矿预测的证据。由光谱仪数据得到的模型会按影像的波段和噪声重新拟合，日志给出此时的准确率。</translation>
        </message>
        <message>
            <source>That accuracy is for pure, bare rock. Pixels unlike any training spectrum, such as plants, water and most mixtures, are mapped as unfamiliar, with no confidence. If over a quarter are, no accuracy is given: draw polygons on known outcrops, and train on the image itself.</source>
            <translation>该准确率针对纯净的裸露岩石。与所有训练光谱都不同的像元（如植物、水体和多数混合物）标为陌生，且没有置信度。如果这类像元超过四分之一，则不给出准确率：请在已知露头上绘制多边形，并用图像本身训练。</translation>
        </message>
        <message>
            <source>Reflectance image</source>
            <translation>反射率影像</translation>
        </message>
        <message>
            <source>Lithology model</source>
            <translation>岩性模型</translation>
        </message>
        <message>
            <source>Image's wavelengths in nm, or sentinel2, landsat8 or aster</source>
            <translation>影像的波长（nm），或 sentinel2、landsat8、aster</translation>
        </message>
        <message>
            <source>Image value of a reflectance of 1 (inferred, if not set)</source>
            <translation>反射率为 1 时的影像值（未设置则自动推断）</translation>
        </message>
        <message>
            <source>Reflectance to add after scaling</source>
            <translation>缩放后要加上的反射率</translation>
        </message>
        <message>
            <source>Give unfamiliar pixels their nearest class</source>
            <translation>将陌生像元归入最接近的类别</translation>
        </message>
        <message>
            <source>Confidence</source>
            <translation>置信度</translation>
        </message>
        <message>
            <source>Probability of each class</source>
            <translation>各类别的概率</translation>
        </message>
        <message>
            <source>The model's accuracy, if it holds for this image</source>
            <translation>模型的准确率（如果适用于此图像）</translation>
        </message>
        <message>
            <source>Share of pixels that are unfamiliar</source>
            <translation>陌生像元的比例</translation>
        </message>
        <message>
            <source>Classify spectra</source>
            <translation>光谱分类</translation>
        </message>
        <message>
            <source>Names each spectrum with a lithology model.</source>
            <translation>用岩性模型为每条光谱定名。</translation>
        </message>
        <message>
            <source>Each gets its best class, a confidence, the runner-up, and the position and depth of its three main absorptions. Readings with a hole and a depth also get an interval, so the result can go to Desurvey.</source>
            <translation>每条光谱得到最可能的类别、置信度、次优类别，以及三个主要吸收特征的位置和深度。带孔号和深度的测量还会得到区间，因此结果可输入“钻孔轨迹计算”。</translation>
        </message>
        <message>
            <source>Spectra from another sensor are resampled. Where they lack bands, the model is refitted on the rest, and each row gives the accuracy that is left.</source>
            <translation>来自其他传感器的光谱会被重采样。缺少波段时，模型用其余波段重新拟合，每行给出此时的准确率。</translation>
        </message>
        <message>
            <source>The model knows only its own classes. A spectrum unlike all of them is unfamiliar, and is drawn in grey. A new rock that looks like a known one can still get that name, but seldom with a confidence of 0.8 or more. For spectra unlike the model's own, no accuracy is given.</source>
            <translation>模型只认识自己的类别。与所有类别都不同的光谱是陌生的，以灰色绘制。与已知岩石相似的新岩石仍可能得到该名称，但置信度很少达到 0.8。对于与模型自身光谱不同的光谱，不给出准确率。</translation>
        </message>
        <message>
            <source>The model's accuracy, if it holds for these spectra</source>
            <translation>模型的准确率（如果适用于这些光谱）</translation>
        </message>
        <message>
            <source>Unfamiliar spectra</source>
            <translation>陌生光谱数</translation>
        </message>
        <message>
            <source>Identify minerals</source>
            <translation>识别矿物</translation>
        </message>
        <message>
            <source>Names the minerals in each spectrum, with no training data.</source>
            <translation>识别每条光谱中的矿物，不需要训练数据。</translation>
        </message>
        <message>
            <source>From the short-wave infrared it gives up to three minerals, with their groups and weights. Iron oxides and copper minerals come from the visible. Featureless rock, wood and plants get "none". Where the sensor cannot tell two minerals apart, it gives their group.</source>
            <translation>由短波红外给出至多三种矿物及其矿物族和权重。铁氧化物和铜矿物由可见光得出。无特征的岩石、木材和植物记为 "none"。传感器无法区分两种矿物时，给出其矿物族。</translation>
        </message>
        <message>
            <source>It also measures the position and depth of the absorptions at 2200, 2250, 2330 and 900 nm, and the crystallinity of kaolinite and white mica. Readings with a hole and a depth get an interval, so the result can go to Desurvey, and on to Composite and Krige.</source>
            <translation>它还测量 2200、2250、2330 和 900 nm 处吸收的位置和深度，以及高岭石和白云母的结晶度。有孔号和深度的读数会得到一个区间，因此结果可用于钻孔轨迹计算，再用于样品组合和克里金。</translation>
        </message>
        <message>
            <source>A weight is a share of the absorption, and not of the rock. The library is the USGS's. To add your own spectra, give a table of them with a column named mineral.</source>
            <translation>权重是占吸收的比例，而不是占岩石的比例。光谱库来自美国地质调查局。如需添加自己的光谱，请给出含 mineral 列的表格。</translation>
        </message>
        <message>
            <source>Spectra that have a mineral</source>
            <translation>识别出矿物的光谱数</translation>
        </message>
        <message>
            <source>Import spectra</source>
            <translation>导入光谱</translation>
        </message>
        <message>
            <source>Reads a spectrometer's files into one layer, with a row for each reading.</source>
            <translation>将光谱仪的文件读入一个图层，每次测量一行。</translation>
        </message>
        <message>
            <source>It takes ASD files and their text exports, Spectral Evolution .sed, SVC .sig, TSG data sets, ENVI libraries, ECOSTRESS text, and wide or long tables, mixed in a folder and its subfolders. Readings with GPS become points. Files that cannot be read are listed with the cause.</source>
            <translation>可读取 ASD 文件及其文本导出、Spectral Evolution .sed、SVC .sig、TSG 数据集、ENVI 光谱库、ECOSTRESS 文本以及宽表或长表，可混放于文件夹及其子文件夹中。带 GPS 的读数成为点。无法读取的文件会连同原因一并列出。</translation>
        </message>
        <message>
            <source>To label readings, give a table with a column of their names, and others such as rock, specimen, hole, depth or coordinates. Or sort the files into a subfolder for each rock.</source>
            <translation>要为测量加标签，请输入一张表，含测量名称列，以及岩石、标本、孔号、深度或坐标等列。也可以按岩石将文件分入不同子文件夹。</translation>
        </message>
        <message>
            <source>Values are kept as measured. A text export that does not say what it holds is taken to be reflectance: do not give it radiance.</source>
            <translation>数值保持实测原样。未注明内容的文本导出按反射率处理：请勿输入辐亮度。</translation>
        </message>
        <message>
            <source>Table of labels, or of holes and depths</source>
            <translation>标签表，或孔号与深度表</translation>
        </message>
        <message>
            <source>Its column of names, if it is not recognised</source>
            <translation>其名称列（未能自动识别时填写）</translation>
        </message>
        <message>
            <source>CRS of coordinate columns</source>
            <translation>坐标列的坐标系</translation>
        </message>
        <message>
            <source>Unreadable files</source>
            <translation>无法读取的文件</translation>
        </message>
        <message>
            <source>Spectra read</source>
            <translation>已读取的光谱数</translation>
        </message>
        <message>
            <source>Files not read</source>
            <translation>未读取的文件数</translation>
        </message>
        <message>
            <source>Map minerals</source>
            <translation>矿物填图</translation>
        </message>
        <message>
            <source>Maps the minerals of a hyperspectral or multispectral image, with no training data.</source>
            <translation>对高光谱或多光谱图像进行矿物填图，不需要训练数据。</translation>
        </message>
        <message>
            <source>Give surface reflectance. Each pixel gets its main group and mineral from the short-wave infrared, and its iron oxide or copper mineral from the visible. Plants, water, shadow and featureless rock get "none".</source>
            <translation>请给出地表反射率。每个像元由短波红外得到主要矿物族和矿物，由可见光得到铁氧化物或铜矿物。植物、水体、阴影和无特征的岩石记为 "none"。</translation>
        </message>
        <message>
            <source>The folder gets the weight of each group, the confidence and the fit. It also gets the position and depth of the absorptions at 2200, 2250, 2330 and 900 nm, and the crystallinity of kaolinite and white mica. All can serve as evidence for prospectivity.</source>
            <translation>文件夹中有每个矿物族的权重、置信度和拟合度，还有 2200、2250、2330 和 900 nm 处吸收的位置和深度，以及高岭石和白云母的结晶度。它们都可用作成矿预测的证据。</translation>
        </message>
        <message>
            <source>Where the sensor cannot tell two minerals apart, it gives their group, or a wider class. ASTER tells a few groups. Sentinel-2 and Landsat tell little but iron oxides.</source>
            <translation>传感器无法区分两种矿物时，给出其矿物族或更宽的类别。ASTER 能区分少数几个矿物族。Sentinel-2 和 Landsat 除铁氧化物外几乎无法区分。</translation>
        </message>
        <message>
            <source>Mineral groups</source>
            <translation>矿物族</translation>
        </message>
        <message>
            <source>Minerals in the visible</source>
            <translation>可见光中的矿物</translation>
        </message>
        <message>
            <source>Folder for weights and scalars</source>
            <translation>存放权重和光谱参数的文件夹</translation>
        </message>
        <message>
            <source>Weights of the groups that were found</source>
            <translation>所发现矿物族的权重</translation>
        </message>
        <message>
            <source>Scalars that were found</source>
            <translation>所得到的光谱参数</translation>
        </message>
        <message>
            <source>Share of pixels that have a mineral</source>
            <translation>识别出矿物的像元比例</translation>
        </message>
        <message>
            <source>Spectral indices</source>
            <translation>光谱指数</translation>
        </message>
        <message>
            <source>Maps the published band ratios for iron oxide, clay, carbonate and silica.</source>
            <translation>绘制已发表的铁氧化物、黏土、碳酸盐和二氧化硅波段比值图。</translation>
        </message>
        <message>
            <source>Give surface reflectance from Sentinel-2, Landsat, ASTER or a hyperspectral sensor, with its bands stacked in one raster. It writes each ratio that those bands support. Carbonate needs ASTER or a hyperspectral image, and silica needs ASTER's thermal bands.</source>
            <translation>请给出 Sentinel-2、Landsat、ASTER 或高光谱传感器的地表反射率，各波段叠在一个栅格中。工具会写出这些波段所支持的每个比值。碳酸盐需要 ASTER 或高光谱图像，二氧化硅需要 ASTER 的热红外波段。</translation>
        </message>
        <message>
            <source>Plants, water, snow, shadow and cloud are left empty, and a raster named cover shows where they are. Under sparse plants, only the iron and thermal ratios are given. Add the product's SCL or QA_PIXEL band to the stack, as it finds thin cloud too.</source>
            <translation>植被、水体、积雪、阴影和云留空，名为 cover 的栅格标出它们的位置。植被稀疏处只给出铁和热红外比值。请把产品的 SCL 或 QA_PIXEL 波段加入波段组，它还能识别薄云。</translation>
        </message>
        <message>
            <source>A ratio ranks the ground within one scene, and is no amount of a mineral. Dry grass looks like clay, and laterite looks like gossan. The rasters can be evidence for prospectivity.</source>
            <translation>比值只在一景图像内给地段排序，不代表矿物含量。枯草看起来像黏土，红土看起来像铁帽。这些栅格可用作成矿预测的证据。</translation>
        </message>
        <message>
            <source>Satellite or hyperspectral image</source>
            <translation>卫星图像或高光谱图像</translation>
        </message>
        <message>
            <source>Sensor</source>
            <translation>传感器</translation>
        </message>
        <message>
            <source>Its bands in order, such as 2, 3, 4, 8A, 11, 12</source>
            <translation>按顺序列出的波段，如 2, 3, 4, 8A, 11, 12</translation>
        </message>
        <message>
            <source>NDVI from which a pixel is plants</source>
            <translation>像元视为植物的 NDVI 下限</translation>
        </message>
        <message>
            <source>Indices</source>
            <translation>指数</translation>
        </message>
        <message>
            <source>Share of pixels that are bare ground</source>
            <translation>裸地像元的比例</translation>
        </message>
        <message>
            <source>Train lithology</source>
            <translation>训练岩性模型</translation>
        </message>
        <message>
            <source>Learns to name rocks or minerals from labelled spectra, and scores itself on specimens that it has not seen.</source>
            <translation>从带标签的光谱中学习岩石或矿物定名，并用未见过的标本评分。</translation>
        </message>
        <message>
            <source>Give the layer from Import spectra, or a table with a column for each wavelength. Rows with no class are skipped. To learn from an image, give labelled polygons and the image instead. Label at least five specimens, or polygons, of each class.</source>
            <translation>输入“导入光谱”生成的图层，或每个波长一列的表格。没有类别的行会被跳过。要从影像中学习，请改为输入带标签的多边形和影像。每个类别至少需要五块标本或五个多边形。</translation>
        </message>
        <message>
            <source>The ensemble chooses its own preprocessing. Paper is the published vote of a forest, the nearest neighbour and an SVM on raw reflectance. The report shows both. Where it is only compared with the ensemble, the forest has at most 50 trees.</source>
            <translation>ensemble 自行选择预处理。paper 是论文中随机森林、最近邻和支持向量机在原始反射率上的投票。报告同时显示两者。仅用于与 ensemble 比较时，随机森林至多有 50 棵树。</translation>
        </message>
        <message>
            <source>Choose the specimen field if any rock was read more than once. Without it, repeats are looked for by name and by spectrum, and any that are missed make the score too high.</source>
            <translation>如果有岩石被测量了不止一次，请选择标本字段。否则将按名称和光谱查找重复测量，漏掉的重复会使得分偏高。</translation>
        </message>
        <message>
            <source>The score holds for rocks prepared and measured as these were. The model file holds the labelled spectra, so that it can be refitted for other sensors.</source>
            <translation>该得分适用于制样和测量方式相同的岩石。模型文件含有带标签的光谱，以便针对其他传感器重新拟合。</translation>
        </message>
        <message>
            <source>Labelled spectra, or polygons on an image</source>
            <translation>带标签的光谱，或影像上的多边形</translation>
        </message>
        <message>
            <source>Class field</source>
            <translation>类别字段</translation>
        </message>
        <message>
            <source>Specimen field</source>
            <translation>标本字段</translation>
        </message>
        <message>
            <source>Image, to learn from polygons</source>
            <translation>影像，用于从多边形中学习</translation>
        </message>
        <message>
            <source>Trees in the paper's forest</source>
            <translation>论文方法中随机森林的树数</translation>
        </message>
        <message>
            <source>Accuracy on held-out specimens</source>
            <translation>留出标本上的准确率</translation>
        </message>
        <message>
            <source>That of the paper's vote</source>
            <translation>论文投票法的准确率</translation>
        </message>
        <message>
            <source>Unmix image</source>
            <translation>图像解混</translation>
        </message>
        <message>
            <source>Maps the proportions of end members in a hyperspectral or multispectral image.</source>
            <translation>绘制高光谱或多光谱图像中各端元的比例。</translation>
        </message>
        <message>
            <source>Give spectra of the pure materials, or named points or polygons where they lie on the image. Include plants if there are any. It writes the fraction of each, the main one, and the misfit. A pixel that the end members do not explain gets no fractions.</source>
            <translation>请给出纯物质的光谱，或它们在图像上所在位置的带名称的点或面。如有植物，请一并包括。工具写出每个端元的比例、主要端元和残差。端元无法解释的像元不给出比例。</translation>
        </message>
        <message>
            <source>Auto takes a pixel to be an areal mixture of separate patches, unless an intimate mixture of grains fits clearly better. Shade and a tilt of the spectrum are allowed for, so two end members that differ only in brightness cannot be told apart. The fractions can be evidence for prospectivity.</source>
            <translation>auto 把像元视为由独立斑块组成的面积混合，除非颗粒的紧密混合拟合得明显更好。阴影和光谱的倾斜已被考虑，因此仅亮度不同的两个端元无法区分。比例可用作成矿预测的证据。</translation>
        </message>
        <message>
            <source>End members: spectra, or places on the image</source>
            <translation>端元：光谱，或图像上的位置</translation>
        </message>
        <message>
            <source>Their field of names</source>
            <translation>端元的名称字段</translation>
        </message>
        <message>
            <source>Mixing</source>
            <translation>混合方式</translation>
        </message>
        <message>
            <source>Largest misfit that gives fractions</source>
            <translation>给出比例的最大残差</translation>
        </message>
        <message>
            <source>Proportions</source>
            <translation>比例</translation>
        </message>
        <message>
            <source>Fractions</source>
            <translation>端元比例</translation>
        </message>
        <message>
            <source>Mean misfit</source>
            <translation>平均残差</translation>
        </message>
        <message>
            <source>Unmix spectra</source>
            <translation>光谱解混</translation>
        </message>
        <message>
            <source>Finds the proportions of end members in each spectrum.</source>
            <translation>求出每条光谱中各端元的比例。</translation>
        </message>
        <message>
            <source>Give spectra of the pure minerals or rocks, measured as the others were. Those that share a name are averaged. Each spectrum gets a fraction of each end member, and a misfit. One that the end members do not explain gets no fractions.</source>
            <translation>请给出纯矿物或岩石的光谱，测量方式应与其他光谱相同。同名的光谱取平均。每条光谱得到各端元的比例和一个残差。端元无法解释的光谱不给出比例。</translation>
        </message>
        <message>
            <source>In an intimate mixture, such as a rock or a powder, a little of a dark mineral hides much of a bright one. Hapke's model allows for that. An areal mixture is of separate patches. Auto takes the mixture to be intimate, unless an areal one fits clearly better.</source>
            <translation>在岩石或粉末这样的紧密混合物中，少量暗色矿物就会掩盖大量浅色矿物。Hapke 模型考虑了这一点。面积混合由独立斑块组成。auto 按紧密混合处理，除非面积混合拟合得明显更好。</translation>
        </message>
        <message>
            <source>A fraction is a share of the grains' cross-section. It is a share of the mass only if the end members have about the same grain size and density, as measured and in the mixture.</source>
            <translation>比例是占颗粒截面积的份额。只有各端元在测量时和在混合物中的粒度与密度大致相同，它才是质量份额。</translation>
        </message>
        <message>
            <source>Spectra of the end members</source>
            <translation>端元的光谱</translation>
        </message>
        <message>
            <source>Map terrain</source>
            <translation>地形制图</translation>
        </message>
        <message>
            <source>Scores the cells of a DEM from 0 to 1 by how like a model's known mining areas its surroundings are, and outlines the areas that score high.</source>
            <translation>按周围地形与模型中已知矿区的相似程度，给 DEM 的像元打 0 到 1 的分，并圈出高分区域。</translation>
        </message>
        <message>
            <source>The DEM may be in degrees or feet, below sea level, finer than the one that was learned from, or up to three times coarser. Unless the file says otherwise, elevations are taken to be in metres, or in feet where the CRS is.</source>
            <translation>DEM 可以使用经纬度或英尺，可以低于海平面，可以比训练所用的更精细，或至多粗三倍。除非文件另有说明，高程按米处理；坐标系以英尺为单位时按英尺处理。</translation>
        </message>
        <message>
            <source>Ground that is much steeper, flatter or more mountainous than any that the model learned from is unfamiliar. It gets no score, and no area is drawn on it. To map it, train again there.</source>
            <translation>比模型学习过的地形陡得多、平得多或起伏大得多的地段是陌生的。它没有得分，也不会圈出区域。如需对其填图，请在当地重新训练。</translation>
        </message>
        <message>
            <source>The score is a likeness, not the chance of a mine. Towns, quarries and road cuts can score high.</source>
            <translation>得分是相似度，而不是存在矿山的概率。城镇、采石场和路堑都可能得高分。</translation>
        </message>
        <message>
            <source>Elevations or bathymetry</source>
            <translation>高程或水深</translation>
        </message>
        <message>
            <source>Unit of elevations</source>
            <translation>高程单位</translation>
        </message>
        <message>
            <source>Least score of an area</source>
            <translation>区域的最低得分</translation>
        </message>
        <message>
            <source>Smallest area or hole, m² (1% of a patch, if not set)</source>
            <translation>最小区域或空洞面积（m²；未设置则为图块的 1%）</translation>
        </message>
        <message>
            <source>Tile size, in cells (changes no score)</source>
            <translation>分块大小（像元数；不影响得分）</translation>
        </message>
        <message>
            <source>Terrain score</source>
            <translation>地形得分</translation>
        </message>
        <message>
            <source>Areas like known mines</source>
            <translation>与已知矿山相似的区域</translation>
        </message>
        <message>
            <source>Unfamiliar ground</source>
            <translation>陌生地段</translation>
        </message>
        <message>
            <source>Share of the ground at or over the least score</source>
            <translation>不低于最低得分的面积比例</translation>
        </message>
        <message>
            <source>Number of areas</source>
            <translation>区域数</translation>
        </message>
        <message>
            <source>Share of the ground that is unfamiliar</source>
            <translation>陌生地段的比例</translation>
        </message>
        <message>
            <source>Terrain change</source>
            <translation>地形变化</translation>
        </message>
        <message>
            <source>Measures cut and fill between two DEMs of the same ground, as areas, volumes and errors.</source>
            <translation>量算同一地段两期 DEM 之间的挖方和填方，给出范围、体积和误差。</translation>
        </message>
        <message>
            <source>The later DEM is first moved on to the earlier one, by the ground that did not change. That ground also shows the noise, and so the limit of detection. The raster holds the change in metres, negative for cut, and 0 where none is detected. The DEMs may differ in grid and CRS.</source>
            <translation>先借助未变化的地段把后期 DEM 配准到前期 DEM。这些地段也显示噪声，从而给出检出限。栅格中是以米计的变化量，挖方为负，未检出变化处为 0。两期 DEM 的网格和坐标系可以不同。</translation>
        </message>
        <message>
            <source>Stable ground is found by itself if it is over half of the map. If it is not, give it as polygons. Choose not to align if both surveys are tied to the same control points.</source>
            <translation>稳定地段超过图幅一半时可自动找出。否则请以多边形给出。如果两期测量使用相同的控制点，请选择不配准。</translation>
        </message>
        <message>
            <source>Growing or felled trees, water and buildings count as change, so use bare-earth DEMs.</source>
            <translation>树木的生长或砍伐、水体和建筑物都算作变化，因此请使用裸地 DEM。</translation>
        </message>
        <message>
            <source>Earlier DEM</source>
            <translation>前期 DEM</translation>
        </message>
        <message>
            <source>Later DEM</source>
            <translation>后期 DEM</translation>
        </message>
        <message>
            <source>Stable ground (found, if not set)</source>
            <translation>稳定地段（不设置则自动查找）</translation>
        </message>
        <message>
            <source>Align the later DEM</source>
            <translation>配准后期 DEM</translation>
        </message>
        <message>
            <source>Smallest area, m²</source>
            <translation>最小面积，m²</translation>
        </message>
        <message>
            <source>Least depth or height of an area, m</source>
            <translation>区域的最小深度或高度，m</translation>
        </message>
        <message>
            <source>Unit of the earlier elevations</source>
            <translation>前期高程的单位</translation>
        </message>
        <message>
            <source>Unit of the later elevations</source>
            <translation>后期高程的单位</translation>
        </message>
        <message>
            <source>Areas of cut and fill</source>
            <translation>挖方和填方区域</translation>
        </message>
        <message>
            <source>Whole difference</source>
            <translation>完整差值</translation>
        </message>
        <message>
            <source>Limit of detection</source>
            <translation>检出限</translation>
        </message>
        <message>
            <source>Cut, m³</source>
            <translation>挖方，m³</translation>
        </message>
        <message>
            <source>Fill, m³</source>
            <translation>填方，m³</translation>
        </message>
        <message>
            <source>Error of the cut at 95%, m³</source>
            <translation>挖方的 95% 误差，m³</translation>
        </message>
        <message>
            <source>Error of the fill at 95%, m³</source>
            <translation>填方的 95% 误差，m³</translation>
        </message>
        <message>
            <source>Usual limit of detection, m</source>
            <translation>通常的检出限，m</translation>
        </message>
        <message>
            <source>How far east the later DEM lay, m</source>
            <translation>后期 DEM 向东的偏移，m</translation>
        </message>
        <message>
            <source>How far north the later DEM lay, m</source>
            <translation>后期 DEM 向北的偏移，m</translation>
        </message>
        <message>
            <source>How much higher the later DEM lay, m</source>
            <translation>后期 DEM 高出的量，m</translation>
        </message>
        <message>
            <source>Train terrain</source>
            <translation>训练地形模型</translation>
        </message>
        <message>
            <source>Learns the shape of known mining areas from a DEM, and tests that on blocks of ground that it has not seen. Map terrain then applies the saved model.</source>
            <translation>从 DEM 中学习已知采区的形态，并在未见过的区块上检验。之后可用“地形制图”应用保存的模型。</translation>
        </message>
        <message>
            <source>Give outlines or points. All other ground in the study area counts as not mined, so if only part of the DEM was surveyed, outline that part.</source>
            <translation>输入轮廓或点。研究区内的其他区域均按未开采处理，因此若只调查了 DEM 的一部分，请圈出该部分。</translation>
        </message>
        <message>
            <source>The default, slope_cnn, reads slope and curvature, and trains in about a minute. The others read elevation alone: paper is the Conv-3 of Yuan and others, and vgg16 takes hours. The log states the time before training starts.</source>
            <translation>默认的 slope_cnn 读取坡度和曲率，训练约需一分钟。其他网络只读取高程：paper 是 Yuan 等人的 Conv-3，vgg16 需要数小时。日志会在训练开始前给出所需时间。</translation>
        </message>
        <message>
            <source>A DEM from after mining teaches it to detect workings, not to predict ore. Read the report's first sentence: it sets the blind score beside a random forest's.</source>
            <translation>用开采后的 DEM 训练，学到的是识别采掘痕迹，而不是预测矿。请阅读报告的第一句：它将盲测评分与随机森林的评分并列。</translation>
        </message>
        <message>
            <source>Network</source>
            <translation>网络</translation>
        </message>
        <message>
            <source>Patch size, in cells (16 to 128)</source>
            <translation>图块大小（像元数，16 到 128）</translation>
        </message>
        <message>
            <source>Cell size, m (from the DEM and the mines, if not set)</source>
            <translation>像元大小（米；未设置则由 DEM 和矿山确定）</translation>
        </message>
        <message>
            <source>Radius of a mine that is given as a point, m</source>
            <translation>以点给出的矿山的半径（米）</translation>
        </message>
        <message>
            <source>Most epochs</source>
            <translation>最多训练轮数</translation>
        </message>
        <message>
            <source>Most patches in an epoch</source>
            <translation>每轮最多图块数</translation>
        </message>
        <message>
            <source>Tune with the particle swarm (up to 25 times slower)</source>
            <translation>用粒子群调优（最多慢 25 倍）</translation>
        </message>
        <message>
            <source>Accuracy there, with both classes weighing alike</source>
            <translation>该区域上的准确率（两类权重相同）</translation>
        </message>
        <message>
            <source>AUC of a random forest</source>
            <translation>随机森林的 AUC</translation>
        </message>
        <message>
            <source>Accuracy of a random forest</source>
            <translation>随机森林的准确率</translation>
        </message>
        <message>
            <source>AUC on random patches (not blind)</source>
            <translation>随机图块上的 AUC（非盲测）</translation>
        </message>
        <message>
            <source>Address of a Dask scheduler (empty: work on this machine)</source>
            <translation>Dask 调度器的地址（留空则在本机运行）</translation>
        </message>
        <message>
            <source>Keep networks off the GPU</source>
            <translation>不使用 GPU 运行神经网络</translation>
        </message>
        <message>
            <source>Checking the engine on a small example</source>
            <translation>正在用小示例检查引擎</translation>
        </message>
        <message>
            <source>Looking for Python</source>
            <translation>正在查找 Python</translation>
        </message>
        <message>
            <source>Installing the libraries</source>
            <translation>正在安装库</translation>
        </message>
        <message>
            <source>Downloading the libraries</source>
            <translation>正在下载库</translation>
        </message>
        <message>
            <source>The small build of PyTorch is not on offer here, so the download is about 3 GB.</source>
            <translation>此处没有 PyTorch 的精简版，因此下载量约为 3 GB。</translation>
        </message>
        <message>
            <source>Downloading Python</source>
            <translation>正在下载 Python</translation>
        </message>
        <message>
            <source>Making the example data…</source>
            <translation>正在生成示例数据…</translation>
        </message>
        <message>
            <source>All of this data is made up. A link opens a tool that is filled in: press Run.</source>
            <translation>以下数据均为虚构。点击链接会打开已填好参数的工具：按“运行”即可。</translation>
        </message>
        <message>
            <source>A drilled porphyry copper deposit. Where should the next holes go?</source>
            <translation>一个已施工钻孔的斑岩铜矿床。下一批钻孔该布在哪里？</translation>
        </message>
        <message>
            <source>Zinc lens</source>
            <translation>锌矿透镜体</translation>
        </message>
        <message>
            <source>A thin lens that was sampled and logged only where it shows. How large is it?</source>
            <translation>一个只在见矿处取样和编录的薄透镜体。它有多大？</translation>
        </message>
        <message>
            <source>Regional maps</source>
            <translation>区域图件</translation>
        </message>
        <message>
            <source>A district with faults, a geological map and known deposits. Where are the others?</source>
            <translation>一个有断层、地质图和已知矿床的矿集区。其他矿床在哪里？</translation>
        </message>
        <message>
            <source>Magnetics</source>
            <translation>磁法</translation>
        </message>
        <message>
            <source>An airborne survey of that district. Where are the bodies, and their contacts?</source>
            <translation>该矿集区的航空测量。地质体及其接触带在哪里？</translation>
        </message>
        <message>
            <source>A spectrometer's folder, in which some readings are labelled. What are the rest?</source>
            <translation>一个光谱仪文件夹，其中部分测量已有标签。其余的是什么？</translation>
        </message>
        <message>
            <source>Hills with mines, two of which are not on record. Where are they?</source>
            <translation>一片有矿山的丘陵，其中两处没有记录。它们在哪里？</translation>
        </message>
        <message>
            <source>Past blasts, and a plan of the next. How coarse will their rock be?</source>
            <translation>历史爆破和下一批爆破的计划。爆后块度会有多大？</translation>
        </message>
        <message>
            <source>Radiometrics</source>
            <translation>放射性测量</translation>
        </message>
        <message>
            <source>Grade legend</source>
            <translation>品位图例</translation>
        </message>
        <message>
            <source>Grade</source>
            <translation>品位</translation>
        </message>
        <message>
            <source>Classes end at</source>
            <translation>各级上限</translation>
        </message>
        <message>
            <source>Give up to {count} rising grades with decimal points, such as 0.5, 1, 2, 5.</source>
            <translation>请给出至多 {count} 个递增的品位，用小数点表示小数，如 0.5, 1, 2, 5。</translation>
        </message>
        <message>
            <source>Holes, blocks, sections, figures and 3D views all take these classes.</source>
            <translation>钻孔、块体、剖面、图件和三维视图都使用这些分级。</translation>
        </message>
        <message>
            <source>The project has no layer of grades. Make one with Desurvey.</source>
            <translation>工程中没有品位图层。请先用测斜定位工具生成。</translation>
        </message>
        <message>
            <source>Orescope manual</source>
            <translation>Orescope 手册</translation>
        </message>
        <message>
            <source>Set up the engine…</source>
            <translation>安装计算引擎…</translation>
        </message>
        <message>
            <source>Open the example project</source>
            <translation>打开示例工程</translation>
        </message>
        <message>
            <source>Tools</source>
            <translation>工具</translation>
        </message>
        <message>
            <source>Results panel</source>
            <translation>结果面板</translation>
        </message>
        <message>
            <source>Draw a section</source>
            <translation>绘制剖面</translation>
        </message>
        <message>
            <source>Grade legend…</source>
            <translation>品位图例…</translation>
        </message>
        <message>
            <source>Make figures…</source>
            <translation>制作图件…</translation>
        </message>
        <message>
            <source>Help</source>
            <translation>帮助</translation>
        </message>
        <message>
            <source>This version of Orescope needs newer libraries.</source>
            <translation>此版本的 Orescope 需要更新的库。</translation>
        </message>
        <message>
            <source>English is the original language</source>
            <translation>中文由模型翻译，未经人工审校</translation>
        </message>
        <message>
            <source>One more step: set up the engine that the tools compute with.</source>
            <translation>还差一步：安装各工具所用的计算引擎。</translation>
        </message>
        <message>
            <source>The figures are in {file}.</source>
            <translation>图件已保存在 {file}。</translation>
        </message>
        <message>
            <source>Open</source>
            <translation>打开</translation>
        </message>
        <message>
            <source>Edit the layout</source>
            <translation>编辑布局</translation>
        </message>
        <message>
            <source>Reflectance</source>
            <translation>反射率</translation>
        </message>
        <message>
            <source>Reflectance, with the fit dashed</source>
            <translation>反射率，虚线为拟合曲线</translation>
        </message>
        <message>
            <source>Depth</source>
            <translation>深度</translation>
        </message>
        <message>
            <source>Wavelength</source>
            <translation>波长</translation>
        </message>
        <message>
            <source>Orescope results</source>
            <translation>Orescope 结果</translation>
        </message>
        <message>
            <source>Example</source>
            <translation>示例</translation>
        </message>
        <message>
            <source>Runs</source>
            <translation>运行记录</translation>
        </message>
        <message>
            <source>Plot</source>
            <translation>绘图</translation>
        </message>
        <message>
            <source>Select a hole or some spectra, on the map or in a table, to plot them.</source>
            <translation>在地图或表格中选择一个钻孔或若干光谱，即可在此绘图。</translation>
        </message>
        <message>
            <source>The report {path} is gone. QGIS deletes temporary files when it closes: run the tool again, and save its report to a file.</source>
            <translation>报告 {path} 已不存在。QGIS 关闭时会删除临时文件：请重新运行该工具，并将报告保存为文件。</translation>
        </message>
        <message>
            <source>Good</source>
            <translation>良好</translation>
        </message>
        <message>
            <source>Doubtful</source>
            <translation>存疑</translation>
        </message>
        <message>
            <source>Failed</source>
            <translation>未通过</translation>
        </message>
        <message>
            <source>No tool has been run in this project.</source>
            <translation>此工程中尚未运行任何工具。</translation>
        </message>
        <message>
            <source>Open the report</source>
            <translation>打开报告</translation>
        </message>
        <message>
            <source>Use this model: {tool}</source>
            <translation>使用此模型：{tool}</translation>
        </message>
        <message>
            <source>Holes within {reach} are shown. Page Up and Page Down step to the next section.</source>
            <translation>显示 {reach} 以内的钻孔。按 Page Up 和 Page Down 切换到相邻剖面。</translation>
        </message>
        <message>
            <source>Orescope section</source>
            <translation>Orescope 剖面</translation>
        </message>
        <message>
            <source>Legend</source>
            <translation>图例</translation>
        </message>
        <message>
            <source>Layers</source>
            <translation>图层</translation>
        </message>
        <message>
            <source>Drag a line across the blocks on the map.</source>
            <translation>在地图上拖出一条穿过块体的线。</translation>
        </message>
        <message>
            <source>Cutting the section…</source>
            <translation>正在切剖面…</translation>
        </message>
        <message>
            <source>It lies near the map's origin: use Zoom to Group. Its files are temporary.</source>
            <translation>剖面位于地图原点附近：请使用“缩放到组”。其文件是临时的。</translation>
        </message>
        <message>
            <source>Previous</source>
            <translation>上一条</translation>
        </message>
        <message>
            <source>Next</source>
            <translation>下一条</translation>
        </message>
        <message>
            <source>Draw a line</source>
            <translation>绘制剖面线</translation>
        </message>
        <message>
            <source>Add to the project</source>
            <translation>添加到工程</translation>
        </message>
        <message>
            <source>The project has no block model. Make one with Krige.</source>
            <translation>工程中没有块体模型。请用“克里金估值”生成。</translation>
        </message>
        <message>
            <source>Section of {layer}</source>
            <translation>{layer} 的剖面</translation>
        </message>
        <message>
            <source>4 blocks</source>
            <translation>4 个块体</translation>
        </message>
        <message>
            <source>Corridor</source>
            <translation>走廊宽度</translation>
        </message>
        <message>
            <source>Colour by</source>
            <translation>着色字段</translation>
        </message>
        <message>
            <source>Rock types</source>
            <translation>岩性</translation>
        </message>
        <message>
            <source>Ground</source>
            <translation>地表</translation>
        </message>
        <message>
            <source>Desurvey this hole's assays or logs, and they are drawn here.</source>
            <translation>对此钻孔的化验或编录做“钻孔轨迹计算”后，即可在此绘出。</translation>
        </message>
        <message>
            <source>Orescope computes with open-source libraries: PyTorch, NumPy, SciPy, scikit-learn, XGBoost, GDAL and others, and Python itself if this computer has no suitable one. They are installed apart from QGIS, and need no administrator.

The download is about {download} MB. They take {installed} GB in {folder}</source>
            <translation>Orescope 使用开源库进行计算：PyTorch、NumPy、SciPy、scikit-learn、XGBoost、GDAL 等；本机没有合适的 Python 时也包括 Python。它们与 QGIS 分开安装，不需要管理员权限。

下载量约 {download} MB，安装后占用 {installed} GB，位于 {folder}</translation>
        </message>
        <message>
            <source>Set up Orescope's engine</source>
            <translation>安装 Orescope 计算引擎</translation>
        </message>
        <message>
            <source>Details</source>
            <translation>详细信息</translation>
        </message>
        <message>
            <source>Download them</source>
            <translation>在线下载</translation>
        </message>
        <message>
            <source>Advanced: proxy, mirror, no internet, or your own environment</source>
            <translation>高级：代理、镜像源、离线安装或使用自己的环境</translation>
        </message>
        <message>
            <source>Check</source>
            <translation>检查</translation>
        </message>
        <message>
            <source>Cancel</source>
            <translation>取消</translation>
        </message>
        <message>
            <source>The engine is set up, and has passed its check.</source>
            <translation>引擎已安装，并已通过检查。</translation>
        </message>
        <message>
            <source>Install again</source>
            <translation>重新安装</translation>
        </message>
        <message>
            <source>Set up</source>
            <translation>安装</translation>
        </message>
        <message>
            <source>Install from a folder</source>
            <translation>从文件夹安装</translation>
        </message>
        <message>
            <source>Use an existing environment</source>
            <translation>使用现有环境</translation>
        </message>
        <message>
            <source>As under Settings, Options, Network</source>
            <translation>同“设置、选项、网络”中的设置</translation>
        </message>
        <message>
            <source>Proxy</source>
            <translation>代理</translation>
        </message>
        <message>
            <source>Keep the downloads in</source>
            <translation>下载文件保留在</translation>
        </message>
        <message>
            <source>Cancelled. What was downloaded is kept for next time.</source>
            <translation>已取消。已下载的内容会保留到下次使用。</translation>
        </message>
        <message>
            <source>Resume</source>
            <translation>继续</translation>
        </message>
        <message>
            <source>The engine is set up.</source>
            <translation>引擎已安装。</translation>
        </message>
        <message>
            <source>Choose the folder first.</source>
            <translation>请先选择文件夹。</translation>
        </message>
        <message>
            <source>Status</source>
            <translation>状态</translation>
        </message>
        <message>
            <source>Chance</source>
            <translation>概率</translation>
        </message>
        <message>
            <source>Expected ore, t</source>
            <translation>预期矿石量，t</translation>
        </message>
        <message>
            <source>Its grade</source>
            <translation>其品位</translation>
        </message>
        <message>
            <source>Mean score</source>
            <translation>平均得分</translation>
        </message>
        <message>
            <source>Blind AUC over its body</source>
            <translation>整个靶区的盲测 AUC</translation>
        </message>
        <message>
            <source>AUC over its body (not blind)</source>
            <translation>整个靶区的 AUC（非盲测）</translation>
        </message>
        <message>
            <source>That AUC was</source>
            <translation>该 AUC 的检验范围</translation>
        </message>
        <message>
            <source>Distance to known ground, m</source>
            <translation>到已知区域的距离（米）</translation>
        </message>
        <message>
            <source>Nearest hole</source>
            <translation>最近的钻孔</translation>
        </message>
        <message>
            <source>Depth to top, m</source>
            <translation>顶部埋深（米）</translation>
        </message>
        <message>
            <source>Depth to bottom, m</source>
            <translation>底部埋深（米）</translation>
        </message>
        <message>
            <source>Volume, m³</source>
            <translation>体积（m³）</translation>
        </message>
        <message>
            <source>Area, m²</source>
            <translation>面积（m²）</translation>
        </message>
        <message>
            <source>No reasons were recorded. The Targets tool finds them when given the model and its evidence.</source>
            <translation>没有记录依据。向“靶区”工具输入模型及其证据后即可得到。</translation>
        </message>
        <message>
            <source>Click a target to zoom to it and see its reasons.</source>
            <translation>点击靶区可缩放到该处并查看依据。</translation>
        </message>
        <message>
            <source>Target {rank}</source>
            <translation>靶区 {rank}</translation>
        </message>
        <message>
            <source>Rank</source>
            <translation>排名</translation>
        </message>
        <message>
            <source>Targets are listed here once a tool has ranked some.</source>
            <translation>工具完成靶区排序后，靶区会列在此处。</translation>
        </message>
        <message>
            <source>Tick Processing under Plugins, Manage and Install Plugins.</source>
            <translation>请在“插件、管理并安装插件”中勾选 Processing。</translation>
        </message>
    </context>
</TS>
