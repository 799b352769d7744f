"""Chat spellings that no public word list teaches. The lists are model-written, not collected from people."""


def _read(table: str) -> list[tuple[str, str]]:
    """Entries such as `word=spelling,spelling` give (spelling, word) pairs."""
    entries = (entry.split("=") for entry in table.split())
    return [(spelling, word) for word, spellings in entries for spelling in spellings.split(",")]


# Readings that the letters alone hardly suggest. Real chat then decides how often each is meant.
HINDI_SHORTHAND = _read("""
है=h,he,hy,hay,ha,hae,hei,hey,hh हैं=h,hai,he,hn,hen,hein,hy,han हूं=hu,hun,hoo,hoon,hn,hon,ho
हां=ha,haa,hn,han,hnn में=m,me,mai,main,mei,mein,men,mey,may,mn,ma मैं=m,me,mai,main,mei,mein,men,mae,mn,ma
के=k,ky,kay,kai कि=k,ki,ke,ky की=k,ki से=s,sy,say,sai पे=p,py,pay पर=pr,per ने=n,ny,nay ना=n,na,naa,nah
भी=b,v,bi,bh,vi,be,bhe ही=h,he,hee जी=g,jee तो=t,to,toh,tho,tou,tw और=or,r,ar,aor,aaur,ur
नहीं=ni,nhi,nai,nh,nahi,nhe,nhin,nahe,nae,nei,nhn,nahee,ny क्यों=q,kyu,kyun,kyo,ku,qu,kiu,kiyu,kyon,kyoo
क्योंकि=qki,kyuki,kyunki,kyoki,qk,kuki,kyuk,kyunke क्या=kya,kia,ky,kyaa ये=y,ye,yeh यह=yeh,yah
वो=wo,vo,woh,voh वह=wah,vah,veh बहुत=bht,bhut,bohot,bahot,bhot,bohat,bohut,boht,bot,bhout,bhaut
मुझे=mje,mjhe,muje,mujy,mjy,muze,mujhy तुझे=tje,tjhe,tuje,tujy,tuze कुछ=kch,kuch,kuj,kuc,kuchh
अच्छा=acha,accha,achha,axa,acchha ठीक=thk,thik,tik,theek,thek यार=yr,yar,yrr
चाहिए=chaiye,chahie,chiye,chahye,chaheye,chaye,chahiy,chie पहले=phle,pehle,pele लिए=lie,liy,lye,liye
एक=ek,aik,ak आप=ap आज=aj अब=ab,abb अभी=abi,abhi कभी=kbi,kabi,kbhi सही=shi,sai कहां=kha,kaha,khn,khan कहा=kha
यहां=yha,yaha,yhn वहां=wha,waha,vha,whn रहा=rha,ra,rah रही=rhi,ri रहे=rhe,re,rhy कोई=koi,koe,koii हम=hm,hum
तुम=tm थे=the,thy,thay,they था=tha,ta,th थी=thi,ti फिर=fr,fir,phr,fer भाई=bhai,bhae,bai,bhi
ज़्यादा=zyada,jyada,jada,zada,ziada सुबह=subh,subha,suba,sbh तरह=trh,tarha,tara,trha वजह=wajah,waja,wjh
जगह=jgh,jaga,jagha मैंने=mene,maine,mne,meine,mane इसलिए=islie,isliye,islye कैसे=kese,kse कैसा=kesa,ksa
कैसी=kesi,ksi ऐसा=esa,asa ऐसे=ese,ase ऐसी=esi वैसे=wese,vese,wse किसी=ksi कौन=kon,kn,koun हमें=hme,hume,hame
तुम्हें=tmhe,tumhe,tume उन्हें=unhe इन्हें=inhe हुआ=hua,hwa,huwa गया=gya,gea गई=gyi,gai,gayi गए=gye,gae,gaye
पता=pta उसे=use,usey इसे=ise समझ=smj,smjh,samaj,samjh मतलब=mtlb लेकिन=lkn,lekn
""")

# Each stands for one word, so that a normalised text has the words of its source.
ENGLISH_SHORTHAND = dict(
    _read("""
please=plz,pls,plzz,plss,pliz,plis,pleez,plez,plese,plse,pleaz
thanks=thx,thnx,thanx,thnks,thks,tnx,thankx,thnkx,thanku you=u,yu your=ur,yur yours=urs yourself=urself
are=r why=y and=n,nd the=da,teh because=bcoz,bcz,coz,cuz,bcos,bcuz,becoz,bcause sorry=sry,srry,sory,soory
good=gud,gd great=gr8,grt night=nyt,nite,ngt right=ryt,rite fine=fyn nice=nyce like=lyk,lik life=lyf
time=tym,tme love=luv,lub,lv what=wat,wht,wt,wut when=wen,whn where=whr,wer which=wich who=hu how=hw
with=wid,wth without=widout that=dat,tht this=dis,ths,diz them=dem then=thn,den there=der,thr they=dey
but=bt not=nt now=nw know=knw,kno for=fr from=frm about=abt have=hv,hav had=hd was=ws,wz,wuz will=wil,wl
would=wud,wld could=cud,cld should=shud,shld,shd can=cn just=jst,jus very=vry some=sm,sme
someone=sum1,some1,sm1 something=smthng,sumthing,smth anyone=any1 everyone=every1 nothing=nthng,nothin
today=2day,tdy tomorrow=tmrw,tmr,2moro,tomm,tomo,tommorow,tomorow,tommorrow,2mrw tonight=2nite,tonite
yesterday=yday before=b4,bfr later=l8r,ltr late=l8 wait=w8 next=nxt first=frst message=msg,mssg
messages=msgs people=ppl friend=frnd,frd,freind friends=frnds,frndz,frds birthday=bday,b'day,budday
picture=pic pictures=pics favourite=fav,favt government=govt minutes=mins hours=hrs year=yr years=yrs
really=rly,rlly,realy seriously=srsly actually=actly,actualy probably=prolly,probly problem=prblm
okay=okk,okie,ohk,okey,oky don't=dont,dnt can't=cant,cnt didn't=didnt doesn't=doesnt isn't=isnt won't=wont
I'm=im think=thnk guys=guyz boys=boyz,bois my=mah awesome=awsm,osm,awsum,ossum welcome=wlcm,welcum
morning=mrng,mornin evening=evng going=goin,gng doing=doin coming=comin,cmng happy=hpy,hppy sweet=swt
back=bck,bk call=cl check=chk,chck work=wrk want=wnt also=alsoo only=onli,nly between=btwn through=thru
though=tho congratulations=congrats,congratz college=clg,colg school=skool,schl
""")
)

# Short English words are read by habit, not by their letters, and word lists hold few of them.
ENGLISH_READINGS = dict(
    _read("""
द=the टू=to,too,two ऑफ=of,off एंड=and,end अ=a आई=i,eye इन=in इज़=is इट=it यू=you दैट=that फॉर=for ऑन=on
विद=with दिस=this वाज़=was बी=be ऐज़=as आर=are हैव=have ऐट=at ही=he नॉट=not बाय=by,buy,bye बट=but फ्रॉम=from
माय=my ऑर=or वी=we ऐन=an योर=your ऑल=all सो=so हिज़=his दे=they मी=me इफ=if वन=one कैन=can विल=will
जस्ट=just अप=up आउट=out व्हाट=what हैज़=has व्हेन=when डू=do नो=no,know वर=were हू=who हैड=had
देयर=their,there हर=her व्हिच=which गेट=get वुड=would शी=she न्यू=new हाउ=how सम=some नाउ=now देम=them
आवर=our,hour हिम=him देन=then दैन=than अस=us सी=see गो=go ऐम=am व्हाय=why व्हेयर=where हियर=here दीज़=these
दोज़=those कुड=could शुड=should डज़=does डिड=did यूज़=use डे=day वे=way से=say यस=yes हाय=hi हे=hey
ओके=ok,okay डोंट=don't कांट=can't आयम=i'm इट्स=it's,its प्लीज़=please सॉरी=sorry थैंक्स=thanks हेलो=hello
सर=sir ब्रो=bro लव=love कम=come
""")
)
